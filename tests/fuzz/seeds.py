"""First inputs, made from specs/ and tests/cases/. A target's C file says how one is laid out."""

import gzip
import json
import re
import subprocess
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import yaml

from tests.support.process import BUILD
from tests.support.sized import long, varint

ROOT = BUILD.parent
FUZZ = BUILD / "fuzz"
SINKS = 8  # In schema_fuzz.c.
SQL_OPTIONS = {"sql", "when", "keep_if", "drop_if", "query"}


def files(*patterns):
    folders = ROOT / "specs", ROOT / "tests" / "cases"
    return sorted(path for top in folders for pattern in patterns for path in top.rglob(pattern))


def read(path):
    return path.read_bytes() if path.is_file() else b""


def loaded(text):
    """Every scalar stays text. Some cases are malformed on purpose."""
    try:
        return yaml.load(text, yaml.CBaseLoader)
    except yaml.YAMLError:
        return None


def entries(tree):
    """Every (key, value) within it; a list's items have no key."""
    if isinstance(tree, dict | list):
        for key, value in tree.items() if isinstance(tree, dict) else [(None, v) for v in tree]:
            yield key, value
            yield from entries(value)


def within(tree, *keys):
    for key in keys:
        tree = tree.get(key) if isinstance(tree, dict) else None
    return tree


@dataclass
class Case:
    folder: Path
    tree: object

    def schema(self, part="value"):
        name = within(self.tree, "source", part, "schema")
        return read(self.folder / name) if isinstance(name, str) else b""

    def whole(self):
        spec, lines = read(self.folder / "spec.yaml"), read(self.folder / "input.jsonl")
        return b"\0".join([spec, self.schema(), self.schema("key"), lines])


@cache
def cases():
    return [Case(path.parent, loaded(read(path))) for path in files("spec.yaml")]


@cache
def bodies():
    """The encoded values of each case's records, by its folder."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, str(number)) for number in range(len(cases()))]
        for path, case in zip(paths, cases(), strict=True):
            path.write_bytes(case.whole())
        lines = subprocess.check_output([FUZZ / "bodies", *paths], text=True).splitlines()
    return {
        case.folder: [bytes.fromhex(body) for body in line.split()]
        for case, line in zip(cases(), lines, strict=True)
    }


def lines():
    return [line for path in files("*.jsonl") for line in read(path).splitlines()]


def specs():
    return [case.whole() for case in cases()]


def sql():
    """Each query and condition, and the calls and lines within them."""
    for case in cases():
        for key, text in entries(case.tree):
            if key in SQL_OPTIONS and isinstance(text, str):
                calls = re.findall(r"\w+\((?:[^()]|\([^()]*\))*\)", text)
                yield from (part.encode() for part in [text, *calls])


def schemas(format_, pattern):
    seeds = {read(path): b"" for path in files(pattern)}
    for case in cases():
        if case.schema() and within(case.tree, "source", "value", "format") == format_:
            seeds[case.schema()] = max(
                [seeds.get(case.schema(), b""), *bodies()[case.folder]], key=len
            )
    sinks = -(-100 // len(seeds))  # Few schemas each meet several sinks.
    for number, (schema, body) in enumerate(seeds.items()):
        for sink in range(min(sinks, SINKS)):
            yield bytes([number + sink & 0xFF]) + schema + b"\0" + body


def envelopes():
    for line in lines():
        if b'"payload"' in line and b'"schema"' in line:
            envelope = json.dumps(json.loads(line).get("value")).encode()
            yield from (bytes([sink]) + envelope for sink in range(SINKS))


def records(format_):
    """mk/fuzz.mk names each program after its case."""
    programs = sorted(FUZZ.glob(f"programs/{format_}/*.so"))
    for number, program in enumerate(programs):
        folder = ROOT / "tests" / "cases" / program.stem.replace("+", "/")
        yield from (bytes([number]) + body for body in bodies()[folder])


def configs():
    for path in files("connector.*"):
        yield read(path) + b"\0" + read(path.parent / "worker.properties")


def locks():
    return map(read, files("*.lock"))


def containers():
    """Headers with each codec, and with their entries counted in both of Avro's ways."""
    for number, path in enumerate(files("*.avsc")):
        codec = (b"null", b"deflate", b"snappy", b"lzma")[number % 4]
        texts = b"avro.codec", codec, b"avro.schema", read(path)
        entries = b"".join(long(len(text)) + text for text in texts)
        count = varint(3) + long(len(entries)) if number % 3 else long(2)
        yield b"Obj\1" + count + entries + long(0) + bytes(range(16))


def record_batches():
    """A record with a key, a value and a header, and a tombstone."""
    return [b"\x18\0\2\0\2k\2v\2\2h\2x\x0c\0\1\2\1\1\0"]


def compressed_batches():
    """Three bytes under each codec, and under snappy as Java frames it too."""
    return [
        b"\0" + gzip.compress(b"abc", mtime=0),
        b"\1\3\x08abc",
        b"\1\x82SNAPPY\0\0\0\0\1\0\0\0\1\0\0\0\5\3\x08abc",
        b"\2\x04\x22\x4d\x18\x60\x40\x82\3\0\0\x80abc\0\0\0\0",
        b"\3\x28\xb5\x2f\xfd\x20\3\x19\0\0abc",
    ]


def csv_lines():
    """Columns of each type, under each choice of types."""
    columns = [b"true", b"12", b"1.5", b"1E+2", b'"a,""b"""', b"AQI=", b"2020-03-27", b"23:53:37"]
    columns += [b"1585353217910", b"2020-03-27T23:53:37Z", b"0" * 32, b"[1]"]
    return [bytes([n]) + b",".join((columns * 2)[n : n + 3]) for n in range(len(columns))]


def quoted_json():
    record = json.dumps({"id": "1", "a": json.dumps({"b": [{"c": "2"}, {}]})}).encode()
    return [paths + record for paths in (b"id\0a\0", b"a\0a.b[].c\0", b"$value\0[]\0")]


def windowed_keys():
    return [b"tea" + (1585353600000).to_bytes(8, "big") * count for count in (1, 2)]


def scalars():
    """Those of records and specs, and each date pattern with a text to parse."""
    trees = [loaded(line) for line in lines()] + [case.tree for case in cases()]
    for key, text in entries(trees):
        if isinstance(text, str):
            suffix = "\0002020-03-27 23:53:37" if key == "format" else ""
            yield (text + suffix).encode()
