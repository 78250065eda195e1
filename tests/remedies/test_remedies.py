"""Follows each help that proposes a change to a spec, and checks the rows. See README.md here."""

import json
import re
from pathlib import Path

import pytest
import yaml

from tests.support.avro import record
from tests.test_diagnostics import CODES, TESTS

HERE = Path(__file__).parent
MISTAKES = [
    mistake
    for path in sorted(HERE.glob("mistakes/*.yaml"))
    for mistake in yaml.safe_load(path.read_text())
]
OTHER_CODES = yaml.safe_load((HERE / "other_codes.yaml").read_text())

TEA = {"id": 1, "name": "tea"}
SOURCE = {
    "brokers": "${KAFKA_BROKERS}",
    "topics": "t",
    "value": {"format": "json", "fields": {"id": "int64", "name": "string"}},
}
SECTIONS = [
    "version",
    "extends",
    "replaces",
    "name",
    "routes",
    "transforms",
    "errors",
    "runtime",
    "untranslated",
]
RUN = ["run", "spec.yaml", "--input", "input.jsonl", "--compiler", "tcc", "--log-level", "warn"]


def without_nulls(mapping):
    return {key: value for key, value in mapping.items() if value is not None}


def spec_text(mistake, edit):
    source = dict(SOURCE)
    if "avro" in mistake:
        source["value"] = {"format": "avro", "schema": "value.avsc"}
    if "versions" in mistake:
        source |= {"registry": "${SCHEMA_REGISTRY_URL}", "value": "avro"}
    source |= mistake.get("source", {}) | edit.get("source", {})
    sink = {"dialect": "postgres"} | mistake.get("sink", {}) | edit.get("sink", {})
    if sink["dialect"] not in ("kafka", "c"):
        sink.setdefault("url", "${DATABASE_URL}")

    spec = {"source": without_nulls(source), "sink": without_nulls(sink)}
    spec |= without_nulls({name: (mistake | edit).get(name) for name in SECTIONS})
    text = yaml.safe_dump(spec, sort_keys=False, width=1000) + mistake.get("text", "")
    for old, new in edit.get("replace", {}).items():
        assert text.count(old) == 1, f"{old!r} has to be in the spec once:\n{text}"
        text = text.replace(old, new)
    return text


def write_files(kspec, mistake, edit):
    both = mistake | edit
    records = both.get("input", [{"value": both.get("value", TEA)}])
    kspec.write("input.jsonl", "".join(json.dumps(each) + "\n" for each in records))
    kspec.write("spec.yaml", spec_text(mistake, edit))
    if "avro" in both:
        kspec.write("value.avsc", json.dumps(record(**both["avro"])))
    for name, content in both.get("files", {}).items():
        kspec.write(name, content if isinstance(content, str) else json.dumps(content))


def advice(mistake, stderr):
    """The helps of the mistake's code, or the messages of a program that met it in a record."""
    if "log" in mistake:
        return "\n".join(line for line in stderr.splitlines() if mistake["log"] in line)
    pattern = rf"\[{mistake['code']}\].*?\nhelp: (.*?)(?=\n\S+:\d+:\d+: |\Z)"
    return "\n".join(re.findall(pattern, stderr, re.DOTALL))


def printed_rows(stdout):
    """An insert into table t shows as its row alone."""
    for write in map(json.loads, stdout.splitlines()):
        usual = {"op": "insert", "table": "t"}
        yield {key: write[key] for key in usual if write[key] != usual[key]} | write.get("row", {})


def remedies():
    for mistake in MISTAKES:
        for words, edit in mistake["helps"].items():
            name = f"{mistake.get('code', 'log')} {words}"
            whole = {"replace": dict([edit])} if isinstance(edit, list) else edit
            yield pytest.param(mistake, words, whole, id=name)


@pytest.mark.parametrize(("mistake", "words", "edit"), list(remedies()))
def test_remedy(request, kspec, mistake, words, edit):
    db = request.getfixturevalue("db") if "table" in mistake else None
    if db:
        kspec.env["DATABASE_URL"] = db.url
        db.execute(mistake["table"])
    if "versions" in mistake:
        registry = request.getfixturevalue("registry")
        kspec.env["SCHEMA_REGISTRY_URL"] = registry.url
        subject = mistake.get("subject", "t-value")
        for fields in mistake["versions"]:
            registry.register(subject, json.dumps(record(**fields)))
        registry.store.backward.add(subject)
    kspec.env |= mistake.get("env", {})
    run = RUN if db else [*RUN, "--dry-run"]

    write_files(kspec, mistake, {})
    broken = kspec(*mistake.get("command", run), expect=0 if mistake.get("warns") else None)
    assert broken.returncode or mistake.get("warns"), f"it was not refused\n{broken}"
    assert words in advice(mistake, broken.stderr), broken

    write_files(kspec, mistake, edit)
    if "sql" in edit:
        db.execute(edit["sql"])
    if "command" in mistake:
        assert kspec(*mistake["command"]).stderr == ""
    mended = kspec(*run)
    assert mended.stderr == "", "the help leads to another complaint"
    if db:
        rows = [row for (row,) in db.query("SELECT to_jsonb(t) FROM t ORDER BY 1")]
    else:
        rows = list(printed_rows(mended.stdout))
    assert rows == (mistake | edit).get("rows", [TEA])


def test_every_code_is_accounted_for():
    applied = {mistake["code"] for mistake in MISTAKES if "code" in mistake}
    listed = [*OTHER_CODES["applied elsewhere"], *OTHER_CODES["no change to a spec"]]
    assert sorted([*applied, *listed]) == sorted(CODES), (
        "each code has an entry under remedies/mistakes/, or one line in remedies/other_codes.yaml"
    )


@pytest.mark.parametrize("place", OTHER_CODES["applied elsewhere"].values())
def test_the_other_test_exists(place):
    path, _, function = place.partition("::")
    if function:
        assert f"def {function}(" in (TESTS / path).read_text()
    else:
        assert (TESTS / path / "input.jsonl").exists()
        assert not (TESTS / path / "expected.exit").exists(), "that case does not run to its end"
