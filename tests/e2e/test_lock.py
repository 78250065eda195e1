"""kspec lock, and the commands that work from it with --offline."""

import json

import pytest

from tests.support import specs

NO_SERVICES = dict.fromkeys(["KAFKA_BROKERS", "SCHEMA_REGISTRY_URL", "DATABASE_URL", "TOPIC"])
MONEY = {"type": "record", "name": "Money", "fields": [{"name": "cents", "type": "long"}]}
ID = {"name": "id", "type": "long"}
SPEC = """
    source:
      brokers: ${KAFKA_BROKERS}
      registry: ${SCHEMA_REGISTRY_URL}
      topics: ${TOPIC}
      value: avro
    sink: {dialect: postgres, url: "${DATABASE_URL}", mode: upsert, keys: id, tombstones: skip}
    tests:
      - given: {value: {id: 1, total: {cents: 5}}}
        expect: {table: orders, row: {id: 1}}
"""


def order(*fields):
    total = {"name": "total", "type": "Money"}
    return json.dumps({"type": "record", "name": "Order", "fields": [*fields, total]})


@pytest.fixture
def spec(kspec, registry):
    kspec.env["TOPIC"] = "orders"
    registry.register("money", json.dumps(MONEY))
    register(registry, order(ID))
    return kspec.spec(SPEC, "orders")


def register(registry, schema):
    reference = ("Money", "money", 1)
    registry.register("orders-value", schema, references=[reference])


def test_offline_needs_no_service_and_builds_the_same(kspec, spec, registry, db):
    db.execute(
        "CREATE DOMAIN small AS smallint; CREATE TABLE orders (id small PRIMARY KEY, total json)"
    )
    kspec("lock", "--target", spec)
    online = kspec("build", "--target", spec, "--emit", "c", "-o", "-").stdout
    registry.stop()

    assert "and the tables" in kspec("check", "--offline", spec, env=NO_SERVICES).stdout
    assert "small" in kspec("plan", "--offline", spec, env=NO_SERVICES).stdout
    assert "1 passed" in kspec("test", "--offline", spec, env=NO_SERVICES).stdout
    offline = kspec("build", "--offline", spec, "--emit", "c", "-o", "-", env=NO_SERVICES).stdout
    assert offline == online
    first, second = (kspec.build(spec, "--offline", env=NO_SERVICES).path for _ in range(2))
    assert first.read_bytes() == second.read_bytes()

    lock = spec.with_suffix(".lock").read_text()
    assert "127.0.0.1" not in lock
    assert db.name not in lock


def test_check_finds_a_stale_lock(kspec, spec, registry, db):
    db.execute("CREATE TABLE orders (id bigint PRIMARY KEY, total jsonb, note text)")
    assert "orders-value is new" in kspec("lock", "--check", spec, expect=1).stderr
    kspec("lock", "--target", spec)
    before = spec.with_suffix(".lock").read_text()
    kspec("lock", spec)
    kspec("lock", "--check", "--target", spec)
    assert spec.with_suffix(".lock").read_text() == before

    db.execute("ALTER TABLE orders ALTER id TYPE integer")
    assert "tables: orders changed" in kspec("lock", "--check", "--target", spec, expect=1).stderr
    register(registry, order(ID, {"name": "note", "type": "string"}))
    assert "subjects: orders-value changed" in kspec("lock", "--check", spec, expect=1).stderr
    assert spec.with_suffix(".lock").read_text() == before


def test_offline_says_what_the_lock_lacks(kspec, spec):
    assert "error[K0161]" in kspec("check", "--offline", spec, expect=1).stderr
    kspec("lock", spec)
    assert 'no table "orders"' in kspec("check", "--offline", "--target", spec, expect=1).stderr


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('"kspec_lock": 1', '"kspec_lock": 2', "the lock has format 2"),
        ('"kspec_lock"', '"other"', "not a kspec lock"),
        ('"text": [', '"text": [[], ', "error[K0012]"),
        ('"subjects": {', '<<<<<<< HEAD\n"subjects": {', "error[K0090]"),
    ],
)
def test_a_damaged_lock_is_refused(kspec, spec, old, new, complaint):
    kspec("lock", spec)
    lock = spec.with_suffix(".lock")
    lock.write_text(lock.read_text().replace(old, new))
    stderr = kspec("check", "--offline", spec, expect=1).stderr
    assert complaint in stderr
    assert stderr.count("error[") == 1
    assert "kspec lock" in stderr


def test_a_proposed_schema_names_the_sinks_that_it_would_break(kspec, spec):
    kspec("lock", spec)
    harmless = kspec.write("harmless.avsc", order(ID, {"name": "note", "type": "string"}))
    keyless = kspec.write("keyless.avsc", order())
    for flags in ([], ["--offline"]):
        process = kspec("check", *flags, kspec.folder, "--schema", f"orders-value={harmless}")
        assert "2 schema versions" in process.stdout
        process = kspec("check", *flags, spec, "--schema", f"orders-value={keyless}", expect=1)
        assert 'key column "id"' in process.stderr
        assert "keyless.avsc, as the next version of orders-value" in process.stderr
    assert "no spec reads" in kspec("check", spec, "--schema", f"order-value={keyless}").stderr


def test_matches_and_samples_are_locked(kspec, producer, topic):
    schema = {"type": "struct", "fields": [{"field": "id", "type": "int32"}]}
    producer.produce(topic, [{"schema": schema, "payload": {"id": 1}}, "not an envelope"])
    spec = kspec.spec(f"""
        source: {{brokers: "${{KAFKA_BROKERS}}", topics_regex: "{topic}.*", value: connect_json}}
        sink: {{dialect: postgres, url: "${{DATABASE_URL}}"}}
    """)
    kspec("lock", spec)
    plan = kspec("plan", "--offline", "--sql", spec, env=NO_SERVICES).stdout
    assert f'CREATE TABLE "{topic}" (\n    "id" integer NOT NULL\n)' in plan


def test_a_failing_test_shows_the_difference(kspec):
    name = "customer-summary"
    kspec.write("s.lock", specs.spec(name).with_suffix(".lock").read_text())
    text = specs.spec(name).read_text()
    for old, new in {
        "37.91": "37.92",
        "CUST_ID: a}}]": "CUST_ID: a, NAME: b}}]",
        "[]": "[{op: delete}]",
    }.items():
        text = text.replace(old, new)
    process = kspec("test", "--offline", kspec.spec(text, "s"), expect=1)
    assert process.stdout.endswith("1 passed, 3 failed\n")
    assert process.stderr.count("error[K0170]") == 3
    assert 'column MOST_RECENT_ORDER_TS is "2020-03-27T23:53:37.91"' in process.stderr
    assert 'op is "upsert"' in process.stderr
    assert "this write is not made" in process.stderr
