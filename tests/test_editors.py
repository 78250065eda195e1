"""What kspec prints about itself: the JSON Schema, the manual page and shell completion."""

import copy
import json
import re

import jsonschema
import pytest
import yaml

from tests.support.kspec import Kspec
from tests.support.process import ROOT, run_tool

SOUND = {
    "source": {"brokers": "b", "topics": ["t"], "value": "string"},
    "sink": {"dialect": "postgres", "url": "${URL}"},
}
REMOVED = object()
BROKEN = [
    ("sinks", {}),
    ("source", REMOVED),
    ("source.brokers", REMOVED),
    ("source.topics", {"a": "b"}),
    ("source.value", "arvo"),
    ("source.value", {"strategy": "topic"}),
    ("sink.dialect", "db2"),
    ("sink.url", REMOVED),
    ("sink.mode", "merge"),
    ("sink.create", "maybe"),
    ("sink.tabel", "t"),
    ("sink.commands", {"t": "SET a b STRING c"}),
    ("sink", {"dialect": "tile38", "url": "${URL}", "commands": {"t": {"expire": "5s"}}}),
    ("errors", "ignore"),
    ("runtime", {"workers": 0}),
    ("runtime", {"batch": {"linger": 50}}),
    ("runtime", {"batch": {"bytes": "16 parsecs"}}),
    ("routes", [{"name": "a", "extracts": {}}]),
    ("transforms", ["flaten"]),
    ("transforms", ["timestamp_converter"]),
    ("transforms", [{"timestamp_converter": {"field": "at"}}]),
    ("transforms", [{"flatten": {"delimeter": "_"}}]),
    ("transforms", [{"flatten": None, "hoist_field": "a"}]),
    ("transforms", [{"when": "TRUE"}]),
    ("tests", [{"given": []}]),
    ("tests", [{"given": [], "expect": [{"rows": {}}]}]),
]
UNUSUAL = [
    ("source.topics", "t"),
    ("source.brokers", ["a", "b"]),
    ("sink.mode", "INSERT"),
    ("sink.create", "Yes"),
    ("errors", "skip"),
    ("errors", None),
    ("runtime", {"workers": "${N:-2}", "batch": {"records": "20_000", "linger": "1.5 s"}}),
    ("transforms", {"hoist_field": "a"}),
    ("transforms", [{"timestamp_converter": {"target.type": "Timestamp"}}]),
]


@pytest.fixture(scope="module")
def tool(tmp_path_factory):
    with Kspec(tmp_path_factory.mktemp("editors")) as kspec:
        yield kspec


@pytest.fixture(scope="module")
def validator(tool):
    schema = json.loads(tool("schema").stdout)
    jsonschema.Draft7Validator.check_schema(schema)
    return jsonschema.Draft7Validator(schema)


@pytest.fixture(scope="module")
def flags(tool):
    """Those of each command, as the help lists them."""
    commands = re.findall(r"^  ([a-z]+) ", tool("--help").stdout, re.MULTILINE)
    assert {"build", "import", "completion"} <= set(commands)
    helps = {command: tool(command, "--help").stdout for command in commands}
    return {name: re.findall(r"^  (-\S+)", text, re.MULTILINE) for name, text in helps.items()}


def changed(path, value):
    spec = section = copy.deepcopy(SOUND)
    *steps, last = path.split(".")
    for step in steps:
        section = section[step]
    if value is REMOVED:
        del section[last]
    else:
        section[last] = value
    return spec


def test_schema_accepts_the_projects_specs(validator):
    cases = [
        path
        for path in [
            *ROOT.glob("tests/cases/**/spec.yaml"),
            *ROOT.glob("tests/cases/**/expected.yaml"),
        ]
        if not (path.parent / "expected.exit").exists()
    ]
    specs = [*ROOT.glob("specs/*/spec.yaml"), *ROOT.glob("examples/connect/*.yaml"), *cases]
    assert len(specs) > 50
    refusals = {
        str(path): error.message
        for path in specs
        for error in validator.iter_errors(yaml.safe_load(path.read_bytes()))
    }
    assert refusals == {}


@pytest.mark.parametrize(("path", "value"), BROKEN)
def test_schema_refuses_what_kspec_refuses(tool, validator, path, value):
    spec = changed(path, value)
    tool("check", tool.spec(spec), expect=1)
    assert not validator.is_valid(spec)


@pytest.mark.parametrize(("path", "value"), UNUSUAL)
def test_schema_accepts_what_kspec_accepts(tool, validator, path, value):
    spec = changed(path, value)
    tool("check", tool.spec(spec))
    validator.validate(spec)


def test_manual_has_every_command_and_flag(tool, flags):
    page = tool.write("kspec.1", tool("manual").stdout)
    shown = tool.spawn(["groff", "-man", "-ww", "-Tascii", "-P-cbou", page]).wait()
    assert shown.stderr == ""
    sections = dict(re.findall(r"^   kspec (\w+)(.*?)(?=^ {0,3}\S)", shown.stdout, re.M | re.S))
    assert list(sections) == list(flags)
    for command, names in flags.items():
        assert re.findall(r"^ {7}(-\S+)", sections[command], re.MULTILINE) == names


def test_bash_completion(tool, flags):
    script = tool.write("kspec.bash", tool("completion", "bash").stdout)
    tool.write("my orders.yaml", "")

    def offers(*words):
        ask = 'COMP_WORDS=(kspec "${@:2}"); COMP_CWORD=$(($# - 1)); _kspec'
        command = ["bash", "-c", f'. "$1"; {ask}; printf "%s\\n" "${{COMPREPLY[@]}}"', "-", script]
        return tool.spawn([*command, *words]).wait().stdout.strip().splitlines()

    assert offers("") == [*flags, "--help", "--version"]
    for command, names in flags.items():
        assert set(offers(command, "-")) == {*names, "--help"}
    assert offers("check", "--format", "s") == ["sarif"]
    assert offers("completion", "z") == ["zsh"]
    assert (
        offers("run", "--dry-run", "my") == offers("import", "--worker", "my") == ["my orders.yaml"]
    )
    assert offers("run", "--limit", "") == []


def test_zsh_completion(tool, flags):
    """Stands in for the completion system's functions, to see what the script gives them."""
    script = tool.write("_kspec", tool("completion", "zsh").stdout)
    ask = '_arguments() { print -l -- "$@" }; words=(kspec $2 -); CURRENT=3; . $1'
    for command, names in flags.items():
        given = run_tool(["zsh", "-fc", ask, "-", script, command])
        assert re.findall(r"^\*(-[\w-]+)\[.*\]", given, re.MULTILINE) == names


@pytest.mark.parametrize("words", [["schema", "x"], ["completion"], ["completion", "fish"]])
def test_wrong_usage(tool, words):
    assert words[0] + " takes" in tool(*words, expect=2).stderr
