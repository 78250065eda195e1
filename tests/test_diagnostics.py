"""Every code in codes.def is in the manual, and some case or test raises it."""

import json
import re
from pathlib import Path

import pytest

from tests.support.avro import record

ROOT = Path(__file__).parents[1]
TESTS = ROOT / "tests"
CODES = {
    f"K{int(number):04}": name
    for number, name in re.findall(
        r"^CODE\((\d+), (\w+),", (ROOT / "compiler/diag/codes.def").read_text(), re.MULTILINE
    )
}
DIAGNOSTIC = re.compile(r"^(?=.*(?:error|warning)\[K\d{4}\])", re.MULTILINE)
SPEC = """
    source:
      brokers: ${KAFKA_BROKERS}
      registry: ${SCHEMA_REGISTRY_URL}
      topics: orders
      value: %s
    sink: {dialect: postgres, url: "${DATABASE_URL}"}
"""


def test_every_code_is_in_the_manual():
    manual = (ROOT / "docs/reference/diagnostics.md").read_text()
    entries = re.findall(r"^\| (K\d{4}) \| \S.* \| \S.* \|$", manual, re.MULTILINE)
    missing = [f"| {code} | Meaning | The way out |" for code in CODES if code not in entries]
    assert not missing, "add to docs/reference/diagnostics.md:\n" + "\n".join(missing)
    assert sorted(entries) == sorted(CODES), "diagnostics.md has a code twice, or a stale one"


def test_every_code_is_raised():
    files = [*TESTS.glob("cases/**/expected.stderr"), *TESTS.rglob("test_*.py")]
    text = "".join(path.read_text(errors="replace") for path in [*files, *TESTS.glob("unit/*.c")])
    raised = set(re.findall(r"(?:error|warning)\[(K\d{4})\]", text))
    named = set(re.findall(r"\bDIAG_(\w+)", text))
    missing = [code for code, name in CODES.items() if code not in raised and name not in named]
    assert not missing, (
        f"for each of {missing}, add a case whose expected.stderr has it, "
        "or a test that looks for error[CODE] or warning[CODE]"
    )


def test_broken_specs_get_a_place_and_a_remedy():
    """test_cases.py holds kspec to these files."""
    broken = set()
    for path in TESTS.glob("cases/**/expected.stderr"):
        _, *diagnostics = DIAGNOSTIC.split(path.read_text(errors="replace"))
        for diagnostic in diagnostics:
            assert re.match(r".+:\d+:\d+: (error|warning)", diagnostic), f"{path}: no place"
            assert "\nhelp: " in diagnostic, f"{path}: no help"
        if any(re.match(r"spec\.yaml:\d+:\d+: error", each) for each in diagnostics):
            broken.add(path.with_name("spec.yaml").read_bytes())
    assert len(broken) >= 60


@pytest.mark.parametrize(
    ("value", "versions", "expected"),
    [
        ("avro", [], "error[K0150]"),
        ("protobuf", [record(id="long")], "error[K0152]"),
        ("avro", [record(id="long"), record(id="boolean")], "error[K0203]"),
        ("avro", [record(id="long", note="string"), record(id="long")], "warning[K0405]"),
    ],
)
def test_what_the_registry_holds(kspec, registry, value, versions, expected):
    for schema in versions:
        registry.register("orders-value", json.dumps(schema))
    process = kspec("check", kspec.spec(SPEC % value), expect=int(expected.startswith("error")))
    assert expected in process.stderr
    assert "\nhelp: " in process.stderr


def test_a_given_record_of_another_topic(kspec):
    tests = "    tests: [{given: {topic: order, value: {id: 1}}, expect: {row: {id: 1}}}]"
    spec = kspec.spec(SPEC % "{format: json, fields: {id: int64}}" + tests)
    assert "error[K0153]" in kspec("test", spec, expect=1).stderr


@pytest.mark.parametrize(
    ("lock", "expected"),
    [("{}", "error[K0160]"), ('{"kspec_lock": 1, "kspec_lock": 1}', "error[K0091]")],
)
def test_a_damaged_lock(kspec, lock, expected):
    kspec.write("orders.lock", lock)
    spec = kspec.spec(SPEC % "avro", "orders")
    assert expected in kspec("check", "--offline", spec, expect=1).stderr


def test_a_lock_has_no_variables(kspec):
    version = {"version": 1, "format": "a${", "text": ["null"]}
    kspec.write("orders.lock", json.dumps({"kspec_lock": 1, "subjects": {"other": [version]}}))
    stderr = kspec("check", "--offline", kspec.spec(SPEC % "avro", "orders"), expect=1).stderr
    assert "orders-value" in stderr
    assert "a${" not in stderr


@pytest.mark.parametrize("login", ["me:a@hunter2", "me:a/hunter2", "me:hunter2/a", "me:%hunter2"])
def test_a_malformed_url_is_shown_without_its_password(kspec, login):
    text = (SPEC % "string").replace("${DATABASE_URL}", f"postgresql://{login}@127.0.0.1/shop")
    stderr = kspec("check", kspec.spec(text), expect=1).stderr
    assert "sink.url cannot be used" in stderr
    assert "hunter2" not in stderr
