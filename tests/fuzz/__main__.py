"""`python -m tests.fuzz SECONDS [NAME...]` runs each target that long; a finding fails it."""

import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
from functools import partial

from tests.fuzz import seeds
from tests.fuzz.seeds import FUZZ

LIMITS = ["-max_len=8192", "-timeout=20", "-rss_limit_mb=2048"]


def schema(format_, gather):
    return "schema", {"FUZZ_FORMAT": format_}, gather


def decoder(format_):
    programs = {"FUZZ_PROGRAMS": f"{FUZZ}/programs/{format_}/*.so"}
    return "decoder", programs, partial(seeds.records, format_)


# Each one's program, environment and seeds.
TARGETS = {
    "spec": ("spec", {}, seeds.specs),
    "sql": ("sql", {}, seeds.sql),
    "avro-schema": schema("avro", partial(seeds.schemas, "avro", "*.avsc")),
    "protobuf-schema": schema("protobuf", partial(seeds.schemas, "protobuf", "*.proto")),
    "json-schema": schema("json_schema", partial(seeds.schemas, "json_schema", "value.json")),
    "connect-schema": schema("connect_json", seeds.envelopes),
    "import": ("import", {}, seeds.configs),
    "lock": ("lock", {}, seeds.locks),
    # avro-c leaks for each file that it opens, or fails to.
    "container": ("container", {"ASAN_OPTIONS": "detect_leaks=0"}, seeds.containers),
    "record-batch": ("record_batch", {}, seeds.record_batches),
    "decompress": ("decompress", {}, seeds.compressed_batches),
    "json": ("json", {}, seeds.lines),
    "csv": ("csv", {}, seeds.csv_lines),
    "unquote": ("unquote", {}, seeds.quoted_json),
    "window": ("window", {}, seeds.windowed_keys),
    "codecs": ("codecs", {}, seeds.scalars),
    "avro-records": decoder("avro"),
    "protobuf-records": decoder("protobuf"),
    "json-records": decoder("json"),
}


def fuzz(name, seconds):
    """Returns whether it found nothing. What it learns stays in its corpus, for the next run."""
    program, env, gather = TARGETS[name]
    folder = FUZZ / "runs" / name
    shutil.rmtree(folder / "seeds", ignore_errors=True)
    for part in "seeds", "corpus":
        (folder / part).mkdir(parents=True, exist_ok=True)
    for seed in gather():
        (folder / "seeds" / hashlib.sha256(seed).hexdigest()).write_bytes(seed)
    assert any((folder / "seeds").iterdir()), f"{name} has no seeds"

    path = FUZZ / f"{program}_fuzz"
    flags = [*LIMITS, f"-max_total_time={seconds}", "-print_final_stats=1"]
    with open(folder / "log", "w") as log:
        command = [path, *flags, f"-artifact_prefix={folder}/", "corpus", "seeds"]
        variables = {"UBSAN_OPTIONS": "print_stacktrace=1", **os.environ, **env}
        failed = subprocess.run(command, cwd=folder, env=variables, stderr=log).returncode
    log = (folder / "log").read_text(errors="replace")

    runs = re.findall(r"number_of_executed_units: (\d+)", log) or [0]
    edges = re.findall(r"^#\d+\s.* cov: (\d+)", log, re.MULTILINE) or [0]
    print(f"{name:<18}{int(runs[-1]):>12,}{int(edges[0]):>12,}{int(edges[-1]):>12,}", flush=True)
    if failed:
        again = [*(f"{key}={shlex.quote(value)}" for key, value in env.items()), str(path)]
        print(f"  FAILED, as {folder / 'log'} tells. To repeat it:", flush=True)
        print(" ", *again, *re.findall(r"Test unit written to (\S+)", log), flush=True)
    return not failed


def main(seconds, *names):
    if unknown := [name for name in names if name not in TARGETS]:
        sys.exit(f"no target is called {unknown[0]}; there are: {', '.join(TARGETS)}")
    print(f"{'':<18}{'executions':>12}{'first edges':>12}{'last edges':>12}", flush=True)
    clean = [fuzz(name, int(seconds)) for name in names or TARGETS]
    sys.exit(0 if all(clean) else 1)


if __name__ == "__main__":
    main(*sys.argv[1:])
