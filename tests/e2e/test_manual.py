"""The manual's examples work: the tutorial step by step, each guide's opening, and all YAML."""

import json
import os
import re
from pathlib import Path
from urllib.request import urlopen

import pytest
import yaml

from tests.support.avro import record

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"([^\n]*)\n\n```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
YAML = re.compile(r"^```yaml\n(.*?)^```", re.MULTILINE | re.DOTALL)
GUIDES = sorted(page.stem for page in (ROOT / "docs/guides").glob("*.md"))
NEED_KAFKA = ["tutorial", "offsets", "operations", "verifying", "rebuilding", "many-pipelines"]
ORDER = {"id": 1, "placed": 1700000000000, "customer": {"name": "Ann", "city": "Oslo"}}


def run_line(kspec, line, expect=0, env=None):
    path = {"PATH": f"{kspec.tool.parent}:{os.environ['PATH']}"}
    return kspec.spawn(["sh", "-c", line], env=path | (env or {})).wait(expect)


def steps(session):
    """Each `$ command`, with what it prints."""
    return [step.split("\n", 1) for step in re.split(r"^\$ ", session, flags=re.MULTILINE)[1:]]


def first_block(text, language):
    return next(body for _, each, body in BLOCK.findall(text) if each == language)


def run_session(kspec, session, env):
    """In what a command prints, ... stands for anything."""
    for line, shown in steps(session):
        process = run_line(
            kspec, line, expect=int("error[" in shown or " error: " in shown), env=env
        )
        pattern = ".*".join(map(re.escape, re.split(r"\.\.\.\n?", shown)))
        printed = process.stderr + process.stdout
        assert re.fullmatch(pattern, printed, re.DOTALL), f"{line} printed:\n{printed}"


def follow(kspec, text, env):
    """Saves each block under the name that leads up to it, and runs each session."""
    for lead, language, body in BLOCK.findall(text):
        if language == "console":
            run_session(kspec, body, env)
        else:
            with (kspec.folder / re.search(r"`(.+)`:$", lead)[1]).open("a") as file:
                file.write(body)


def opening(guide):
    return (ROOT / f"docs/guides/{guide}.md").read_text().partition("\n## ")[0]


@pytest.mark.parametrize("guide", [guide for guide in GUIDES if guide not in NEED_KAFKA])
def test_guide_opens_with_a_working_example(kspec, db, guide):
    assert "```console" in opening(guide)
    follow(kspec, opening(guide), {})


def tutorial():
    """Its part on `kspec init`, and the rest."""
    return (ROOT / "docs/guides/tutorial.md").read_text().split("## A spec of your own")


def test_tutorial_opening(kspec, producer, topic):
    text = tutorial()[0].replace("payments", topic)
    producer.produce(topic, first_block(text, "json").splitlines())
    for _, language, session in BLOCK.findall(text):
        if language == "console":
            run_session(kspec, session, {"SCHEMA_REGISTRY_URL": None})


def test_tutorial(kspec, producer, topic, db):
    """The broker is shared, so a unique name takes the place of "orders"."""
    text = tutorial()[1].replace("orders", topic)
    offline, online = text.split("## Run it against Kafka")
    follow(kspec, offline, dict.fromkeys(kspec.env))

    schema = json.loads((kspec.folder / "order.avsc").read_text())
    producer.produce(topic, [ORDER], producer.avro(schema))
    for _, _, session in BLOCK.findall(online):
        run_session(kspec, session, {})
    assert db.text(f'TABLE "{topic}"') == [("1", "2023-11-14 22:13:20", "Ann", "Oslo")]


def test_readme(kspec, producer, topic, db):
    text = (ROOT / "README.md").read_text().replace("orders", topic)
    schema = first_block(tutorial()[1], "json")
    producer.produce(topic, [ORDER], producer.avro(json.loads(schema)))
    init, run, *others = re.findall(rf"^    (kspec \w+ {topic}[^#\n]*)", text, re.MULTILINE)
    run_line(kspec, init)
    run_line(kspec, f"{run} --until-end")
    assert db.count(topic) == 1
    kspec.write(f"{topic}.yaml", YAML.search(text)[1])
    for line in others:
        run_line(kspec, line)


@pytest.mark.apache_kafka("looking offsets up by time")
def test_offsets(kspec, producer, topic, db):
    text = opening("offsets").replace("orders", topic)
    producer.produce(topic, ["an order"] * 1250)
    kspec("run", kspec.write(f"{topic}.yaml", first_block(text, "yaml")), "--limit", 1200)

    stored = []
    for line, shown in steps(first_block(text, "console")):
        printed = run_line(kspec, line).stdout
        assert not shown or printed.split() == shown.split()
        stored.append(db.value("SELECT next_offset FROM kspec_offsets"))
    assert stored == [1200, 0, 1000]


def test_verifying(kspec, producer, topic, db):
    for sku, cents in [("tea", 300), ("jam", 450), ("tea", 320)]:
        producer.send(topic, {"cents": cents}, key=sku.encode())
    producer.flush()
    follow(kspec, opening("verifying").replace("prices", topic), {})


def test_operations(kspec, producer, topic, db):
    """Port 0 takes the place of the page's, which may be in use."""
    text = opening("operations").replace("orders", topic).replace(":9464", ":0")
    producer.produce(topic, ["an order"] * 1250)
    process = kspec.start("run", kspec.write(f"{topic}.yaml", first_block(text, "yaml")))
    port = process.wait_for_log(r"serving .* port (\d+)")[1]
    ((_, shown),) = steps(first_block(text, "console"))

    def served():
        with urlopen(f"http://127.0.0.1:{port}/metrics") as page:
            return page.read().decode().splitlines()

    process.wait_until(lambda: set(shown.splitlines()) <= set(served()))
    process.stop()


# The fields that the fragments mention.
EVERYTHING = record(
    "OrderPlaced",
    **dict.fromkeys(["id", "MOST_RECENT_ORDER_TS"], "long"),
    **dict.fromkeys(["cost", "lat", "lon"], "double"),
    **dict.fromkeys(["type", "route", "NAME", "CUST_ID"], "string"),
    paid_at={"type": "long", "logicalType": "timestamp-millis"},
    opens={"type": "long", "logicalType": "local-timestamp-millis"},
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
        text = page.read_text()
        if page.stem in GUIDES:
            text = text.removeprefix(opening(page.stem))
        if page.stem not in ("tutorial", "rebuilding"):
            for number, block in enumerate(YAML.findall(text), 1):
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
    email = {"name": "EMAIL" if "EMAIL" in block else "email", "type": "string"}
    return EVERYTHING | {"fields": [*EVERYTHING["fields"], email]}


@pytest.mark.parametrize("block", list(examples()))
def test_yaml_is_accepted(kspec, registry, block):
    spec = complete(block)
    if isinstance(spec["source"]["registry"], dict):
        # Its secrets and certificates are files of another machine, so it is read but not used.
        spec["source"] |= {"key": "string", "value": "string"}
        kspec.env["SCHEMA_REGISTRY_URL"] = None
    if "framing: glue" in block or "framing: apicurio" in block:
        # A file stands in for those registries.
        value = spec["source"]["value"]
        value["schema"] = "order.avsc" if value["format"] == "avro" else "order.proto"
        spec["source"]["key"] = "string"
    for name in spec["source"]["topics"]:
        registry.register(f"{name}-key", json.dumps(record("Key", id="long")))
        registry.register(f"{name}-value", json.dumps(schema_for(block)))
        if "routes" in spec:
            for kind in ("OrderPlaced", "OrderPaid"):
                registry.register(f"{name}-{kind}", json.dumps(EVERYTHING | {"name": kind}))
    kspec.write("order.avsc", json.dumps(EVERYTHING))
    kspec.write("order.proto", 'syntax = "proto3"; message Order { int64 id = 1; }')
    kspec.write("order.json", json.dumps(CONNECT_SCHEMA))
    kspec("check", kspec.spec(spec))
