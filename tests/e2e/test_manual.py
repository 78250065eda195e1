"""The manual's examples work: the tutorial step by step, the commands, and all YAML."""

import json
import re
import shlex
from pathlib import Path

import pytest
import yaml

from tests.support.avro import record

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"([^\n]*)\n\n```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
YAML = re.compile(r"^```yaml\n(.*?)^```", re.MULTILINE | re.DOTALL)
ORDER = {"id": 1, "placed": 1700000000000, "customer": {"name": "Ann", "city": "Oslo"}}


def run_line(kspec, line, expect=0, **options):
    program, *arguments = shlex.split(line, comments=True)
    command = [kspec.tool if program == "kspec" else program, *arguments]
    return kspec.spawn(command, **options).wait(expect)


def steps(session):
    """Each `$ command`, with what it prints."""
    return [step.split("\n", 1) for step in re.split(r"^\$ ", session, flags=re.MULTILINE)[1:]]


def first_block(text, language):
    return next(body for _, each, body in BLOCK.findall(text) if each == language)


def run_session(kspec, session, env):
    """In what a command prints, ... stands for anything."""
    for line, shown in steps(session):
        process = run_line(kspec, line, expect=int("error[" in shown), env=env)
        pattern = ".*".join(map(re.escape, re.split(r"\.\.\.\n?", shown)))
        printed = process.stderr + process.stdout
        assert re.fullmatch(pattern, printed, re.DOTALL), f"{line} printed:\n{printed}"


def test_tutorial(kspec, producer, topic, db):
    """The broker is shared, so a unique name takes the place of "orders"."""
    text = (ROOT / "docs/guides/tutorial.md").read_text().replace("orders", topic)
    offline, online = text.split("## Run it against Kafka")
    for lead, language, body in BLOCK.findall(offline):
        if language == "console":
            run_session(kspec, body, dict.fromkeys(kspec.env))
        else:
            with (kspec.folder / re.search(r"`(.+)`:$", lead)[1]).open("a") as file:
                file.write(body)

    schema = json.loads((kspec.folder / "order.avsc").read_text())
    producer.produce(topic, [ORDER], producer.avro(schema))
    for _, _, session in BLOCK.findall(online):
        run_session(kspec, session, {})
    assert db.text(f'TABLE "{topic}"') == [("1", "2023-11-14 22:13:20", "Ann", "Oslo")]


def test_readme(kspec, producer, topic, db):
    text = (ROOT / "README.md").read_text().replace("orders", topic)
    kspec.write(f"{topic}.yaml", YAML.search(text)[1])
    schema = BLOCK.search((ROOT / "docs/guides/tutorial.md").read_text())[3]
    producer.produce(topic, [ORDER], producer.avro(json.loads(schema)))
    commands = re.findall(rf"^    (kspec \w+ {topic}\.yaml[^#\n]*)", text, re.MULTILINE)
    for line in commands:
        run_line(kspec, line + " --until-end" * line.startswith("kspec run"))
    assert db.count(topic) == 1


@pytest.mark.apache_kafka("looking offsets up by time")
def test_offsets(kspec, producer, topic, db):
    text = (ROOT / "docs/guides/offsets.md").read_text().replace("orders", topic)
    source = {"brokers": "${KAFKA_BROKERS}", "topics": topic, "value": "string"}
    sink = {"dialect": "postgres", "url": "${DATABASE_URL}", "create": True}
    producer.produce(topic, ["an order"] * 1250)
    kspec("run", kspec.spec({"source": source, "sink": sink}, topic), "--limit", 1200)

    stored = []
    for line, shown in steps(first_block(text, "console")):
        printed = run_line(kspec, line).stdout
        assert not shown or printed.split() == shown.split()
        stored.append(db.value("SELECT next_offset FROM kspec_offsets"))
    assert stored == [1200, 0, 1000]


def test_import(kspec):
    (kspec.folder / "examples").symlink_to(ROOT / "examples")
    run_line(kspec, first_block((ROOT / "docs/guides/moving-from-connect.md").read_text(), "sh"))
    expected = (ROOT / "examples/connect/orders.yaml").read_text()
    assert (kspec.folder / "orders.yaml").read_text() == expected


# The fields that the fragments mention.
EVERYTHING = record(
    "OrderPlaced",
    **dict.fromkeys(["id", "MOST_RECENT_ORDER_TS"], "long"),
    **dict.fromkeys(["cost", "lat", "lon"], "double"),
    **dict.fromkeys(["type", "route", "NAME", "CUST_ID"], "string"),
    card=record("Card", type="string"),
    order=record("Order", id="long", customer=record("Customer", id="long")),
)
CHANGE = record(
    "Envelope",
    before=["null", record("Value", id="long", price="int")],
    after=["null", "Value"],
    source=record("Source", ts_ms="long", table="string"),
    op="string",
)
CONNECT_SCHEMA = {"type": "struct", "fields": [{"field": "id", "type": "int64"}]}


def examples():
    for page in sorted((ROOT / "docs").rglob("*.md")):
        if page.stem != "tutorial":
            for number, block in enumerate(YAML.findall(page.read_text()), 1):
                yield pytest.param(block, id=f"{page.stem}-{number}")


def complete(block):
    """A whole spec around a fragment of one."""
    given = yaml.safe_load(block) or {}
    if "value" in given:
        given = {"source": given}
    source = {
        "brokers": "${KAFKA_BROKERS}",
        "registry": "${SCHEMA_REGISTRY_URL}",
        "topics": list(given.get("sink", {}).get("commands", ["orders"])),
        "key": "avro",
        "value": "avro",
    }
    sink = {"dialect": "postgres", "url": "${DATABASE_URL}", "table": "t"}
    if "debezium" in block:
        sink["keys"] = "id"
    if "routes" in given:
        source["value"] = {"format": "avro", "strategy": "topic_record"}
    if "dialect" in given.get("sink", {}):
        sink = {}
    return given | {
        "source": source | given.get("source", {}),
        "sink": sink | given.get("sink", {}),
    }


def schema_for(block):
    """Fields that differ only in case would clash in some examples, so each gets its own."""
    if "debezium" in block:
        return CHANGE
    if "pizzas" in block:
        return record("Pizza", name="string", calories="int", vegetarian="boolean")
    email = {"name": "EMAIL" if "EMAIL" in block else "email", "type": "string"}
    return EVERYTHING | {"fields": [*EVERYTHING["fields"], email]}


@pytest.mark.parametrize("block", list(examples()))
def test_yaml_is_accepted(kspec, registry, block):
    spec = complete(block)
    if isinstance(spec["source"]["registry"], dict):
        # Its secrets and certificates are files of another machine, so it is read but not used.
        spec["source"] |= {"key": "string", "value": "string"}
        kspec.env["SCHEMA_REGISTRY_URL"] = None
    for name in spec["source"]["topics"]:
        registry.register(f"{name}-key", json.dumps(record("Key", id="long")))
        registry.register(f"{name}-value", json.dumps(schema_for(block)))
        if "routes" in spec:
            for kind in ("OrderPlaced", "OrderPaid"):
                registry.register(f"{name}-{kind}", json.dumps(EVERYTHING | {"name": kind}))
    kspec.write("order.avsc", json.dumps(EVERYTHING))
    kspec.write("order.json", json.dumps(CONNECT_SCHEMA))
    kspec("check", kspec.spec(spec))
