"""Apicurio's own API and framings, on a stand-in. `make test-registry` has the real one."""

import struct

import pytest

from tests.e2e.framed import JSON_ORDER, ORDER, SHOP, SIZED, from_input, from_kafka, rows, spec_of
from tests.support.apicurio_stand_in import ApicurioStandIn
from tests.support.avro import record
from tests.support.process import unique

SEVEN = b"\x0e"


@pytest.fixture
def apicurio():
    with ApicurioStandIn() as server:
        yield server


@pytest.fixture
def name(kspec):
    """A topic that only --input has."""
    kspec.env["TOPIC"] = unique("orders")
    return kspec.env["TOPIC"]


def make_spec(kspec, apicurio, value=None, registry=None, **more):
    value = {"format": "avro", "framing": "apicurio", **(value or {})}
    registry = {"url": apicurio.own_url, "id_type": "global", **(registry or {})}
    source = {"registry": registry, "value": value}
    return spec_of(kspec, source, **more)


def long_id(id_, body=SEVEN):
    return struct.pack("!bq", 0, id_) + body


def short_id(id_, body=SEVEN):
    return struct.pack("!bi", 0, id_) + body


def header(name, id_):
    return (f"apicurio.{name}", struct.pack("!q", id_))


def named(message):
    return bytes([len(message) + 2, 10, len(message)]) + message.encode()


def test_each_framing_in_one_topic(kspec, apicurio, producer, topic):
    old, new = apicurio.add(f"{topic}-value", ORDER), apicurio.add(f"{topic}-value", SIZED)
    producer.send_bytes(topic, long_id(old.global_id, b"\2"))
    producer.send_bytes(topic, short_id(new.content_id, b"\4\6"))
    producer.send_bytes(topic, b"\6", headers=[header("value.globalId", old.global_id)])
    producer.send_bytes(topic, b"\0\2", headers=[header("value.contentId", new.content_id)])
    producer.send_bytes(topic, b"\2", headers=[("apicurio.value.globalId", b"\1")])
    json_encoded = [header("value.globalId", old.global_id), ("apicurio.value.encoding", "JSON")]
    producer.send_bytes(topic, b'{"id": 1}', headers=json_encoded)
    producer.flush()

    ran = from_kafka(kspec, make_spec(kspec, apicurio, registry={"id_type": "auto"}))
    assert rows(ran) == [{"id": i, "size": size} for i, size in [(1, 5), (2, 3), (3, 5), (0, 1)]]
    assert "apicurio.value.globalId holds no schema id" in ran.stderr
    assert "Avro's JSON encoding" in ran.stderr


def test_check_and_lock_see_every_live_version(kspec, apicurio, name):
    artifact = f"{name}-value"
    for label in ("1.0.0", "1.1.0", "1.2.0", "1.3.0"):
        apicurio.add(artifact, {**ORDER, "doc": label}, label=label)
    wrong = apicurio.add(artifact, record("shop.Order", number="long"), label="2.0.0")
    spec = make_spec(kspec, apicurio, sink={"mode": "upsert", "keys": "id"})
    assert f"version 5 of {artifact}" in kspec("check", spec, expect=1).stderr

    apicurio.disable(wrong)
    kspec("lock", spec)
    online = kspec("build", spec, "--emit", "c", "-o", "-").stdout
    assert kspec("build", spec, "--offline", "--emit", "c", "-o", "-").stdout == online
    assert rows(from_input(kspec, make_spec(kspec, apicurio), long_id(wrong.global_id))) == [
        {"number": 7}
    ]


def test_groups_and_references(kspec, apicurio, name):
    group = unique("group")
    money = apicurio.add("shop.Money", record("shop.Money", cents="long"), group=group)
    line = record("shop.Line", price="shop.Money")
    line = apicurio.add(unique("a/line"), line, references=[("shop.Money", money)])
    order = record("shop.Order", line="shop.Line")
    order = apicurio.add(f"{name}-value", order, group=group, references=[("shop.Line", line)])

    missing = kspec("check", make_spec(kspec, apicurio), expect=1).stderr
    assert f'no subject "{name}-value"' in missing
    assert f"set `group: {group}` in source.registry" in missing
    for spec in (
        make_spec(kspec, apicurio, registry={"group": group}),
        make_spec(kspec, apicurio, {"subjects": [f"{group}:{name}-value"]}),
    ):
        ran = from_input(kspec, spec, long_id(order.global_id))
        assert rows(ran) == [{"line": {"price": {"cents": 7}}}]


def test_record_strategies_find_artifacts_in_their_namespace(kspec, apicurio, name):
    apicurio.add(f"{name}-Order", ORDER, group="shop")
    apicurio.add("Order", SIZED, group="shop")
    assert "id" in kspec("plan", make_spec(kspec, apicurio, {"strategy": "topic_record"})).stdout
    routes = [{"record": "shop.Order", "table": "orders"}]
    by_record = make_spec(kspec, apicurio, {"strategy": "record"}, routes=routes)
    assert "size" in kspec("plan", by_record).stdout


def test_an_id_that_could_be_of_either_type_is_not_guessed_at(kspec, name):
    with ApicurioStandIn(api=2) as apicurio:
        apicurio.add("one", ORDER)
        apicurio.add("other", ORDER)
        old = apicurio.add(f"{name}-value", record("shop.Order", old="long"))
        new = apicurio.add(f"{name}-value", record("shop.Order", new="long"))
        assert (old.global_id, old.content_id, new.global_id, new.content_id) == (3, 2, 4, 3)

        def read(id_type, *values):
            spec = make_spec(kspec, apicurio, registry={"id_type": id_type})
            return from_input(kspec, spec, *values)

        # In the artifact as both; as the other type alone; outside it, with two meanings;
        # where the other meaning may have been deleted.
        for doubtful in (long_id(3), short_id(3), short_id(4), long_id(2), long_id(4)):
            ran = read("auto", doubtful)
            assert rows(ran) == []
            assert "set `id_type: global` or `id_type: content`" in ran.stderr
        assert rows(read("content", short_id(2))) == [{"old": 7}]
        assert rows(read("global", long_id(3), short_id(3))) == [{"old": 7}] * 2
        assert rows(read("content", long_id(3), short_id(3))) == [{"new": 7}] * 2

        apicurio.add("third", ORDER)
        apicurio.add("fourth", record("shop.Order", fourth="long"))
        apicurio.add("fifth", record("shop.Order", fifth="long"))
        assert "may be a global id or a content id" in read("auto", long_id(5)).stderr


def test_a_copied_global_id_is_not_read_as_a_content_id(kspec, apicurio, name):
    apicurio.add("one", ORDER)
    apicurio.add("other", ORDER)
    copied = apicurio.add("original-value", record("shop.Order", copied="long"))
    own = apicurio.add(f"{name}-value", record("shop.Order", own="long"))
    assert copied.global_id == own.content_id == 3

    def read(id_type):
        spec = make_spec(kspec, apicurio, registry={"id_type": id_type})
        return from_input(kspec, spec, short_id(3))

    ran = read("auto")
    assert rows(ran) == []
    assert "set `id_type: global` or `id_type: content`" in ran.stderr
    assert rows(read("global")) == [{"copied": 7}]


def test_the_id_of_a_deleted_version_is_not_read_as_another(kspec, apicurio, name):
    apicurio.add("one", ORDER)
    apicurio.add("other", ORDER)
    old, new = (
        apicurio.add(f"{name}-value", record("shop.Order", **{field: "long"}))
        for field in ("old", "new")
    )
    assert old.global_id == new.content_id == 3
    spec = make_spec(kspec, apicurio, registry={"id_type": "auto"})
    for deleted, value in [(old, short_id(3)), (new, long_id(3))]:
        with apicurio.without(deleted):
            ran = from_input(kspec, spec, value)
        assert rows(ran) == []
        assert "may be a global id or a content id" in ran.stderr


def test_ids_of_other_artifacts(kspec, apicurio, name):
    apicurio.add(f"{name}-value", ORDER)
    copied = apicurio.add(unique("copied"), record("shop.Order", copied="long"))
    json_one = apicurio.add(unique("json"), JSON_ORDER, "JSON")
    spec = make_spec(kspec, apicurio)
    ran = from_input(kspec, spec, *map(long_id, (copied.global_id, json_one.global_id, 99999)))
    assert rows(ran) == [{"copied": 7}]
    assert "is json_schema, not avro" in ran.stderr
    assert "has no schema with id 99999" in ran.stderr


def test_protobuf_messages_by_name(kspec, apicurio, producer, topic):
    id_ = apicurio.add(f"{topic}-value", SHOP, "PROTOBUF").global_id
    in_headers = [header("value.globalId", id_), ("apicurio.protobuf.type", "Refund")]
    producer.send_bytes(topic, long_id(id_, named("Order") + b"\x08\1"))
    producer.send_bytes(topic, long_id(id_, named("Refund") + b"\x08\2"))
    producer.send_bytes(topic, b"\x08\3", headers=in_headers)
    producer.send_bytes(topic, named("Refund") + b"\2\2\x08\4", headers=in_headers)
    producer.send_bytes(topic, long_id(id_, b"\2\2\x08\5"))  # Confluent's indexes
    producer.send_bytes(topic, long_id(id_, named("Other") + b"\x08\6"))
    producer.flush()
    refunds = [{"cents": cents} for cents in (2, 3, 4, 5)]

    ran = from_kafka(kspec, make_spec(kspec, apicurio, {"format": "protobuf"}))
    assert rows(ran) == [{"id": 1, "gift_tags": {}}, *refunds]
    assert "no message called Other" in ran.stderr

    kspec.write("shop.proto", SHOP)
    value = {"format": "protobuf", "framing": "apicurio", "schema": "shop.proto"}
    assert rows(from_kafka(kspec, spec_of(kspec, {"value": value}))) == rows(ran)
    ran = from_kafka(kspec, spec_of(kspec, {"value": {**value, "message": "shop.Refund"}}))
    assert rows(ran) == refunds[:3]
    assert "it is a message Order, and source.value.message is shop.Refund" in ran.stderr


def test_plain_bytes_have_their_length(kspec, apicurio, name):
    id_ = apicurio.add(f"{name}-value", '"bytes"').global_id
    spec = make_spec(kspec, apicurio, transforms=[{"hoist_field": "data"}])
    assert rows(from_input(kspec, spec, long_id(id_, b"\6tea"))) == [{"data": "dGVh"}]


def test_a_url_of_the_wrong_api_says_what_to_change(kspec, apicurio, name):
    confluent = spec_of(kspec, {"registry": apicurio.own_url, "value": "avro"})
    assert "set `framing: apicurio`" in kspec("check", confluent, expect=1).stderr
    cut_short = make_spec(kspec, apicurio, registry={"url": apicurio.own_url.rsplit("/", 1)[0]})
    assert "ends with /apis/registry/v2 or v3" in kspec("check", cut_short, expect=1).stderr


def test_a_new_version_is_compiled_on_sight_after_an_outage(kspec, apicurio, producer, topic, db):
    old = apicurio.add(f"{topic}-value", ORDER)
    spec = make_spec(kspec, apicurio, sink={"create": True, "evolve": True})
    running = kspec.start("run", spec)
    producer.produce(topic, [long_id(old.global_id)])
    running.wait_until(lambda: db.query("SELECT to_regclass('t')")[0][0] and db.query("TABLE t"))

    new = apicurio.add(f"{topic}-value", SIZED)
    apicurio.fail(503)
    producer.produce(topic, [long_id(new.global_id, b"\x10\2")])
    running.wait_for_log("HTTP 503")
    apicurio.recover()
    running.wait_until(lambda: len(db.query("TABLE t")) == 2)
    running.stop()
    assert db.query("SELECT size FROM t WHERE id = 8") == [(1,)]


def test_the_kafka_sink_drops_the_headers_of_what_it_encodes_anew(
    kspec, apicurio, kafka, producer, topic
):
    id_ = apicurio.add(f"{topic}-value", ORDER).global_id
    headers = [header("value.globalId", id_), ("apicurio.value.encoding", "BINARY"), ("own", "1")]
    producer.produce(topic, [SEVEN], headers=headers)
    output = kafka.create_topic()
    value = {"format": "avro", "framing": "apicurio"}
    source = {"brokers": kafka.brokers, "topics": topic, "registry": apicurio.own_url}
    sink = {"dialect": "kafka", "topic": output, "value": "json"}
    kspec("run", kspec.spec({"source": {**source, "value": value}, "sink": sink}), "--until-end")
    (message,) = kafka.consume_settled(output)
    assert (message.value(), message.headers()) == (b'{"id":7}', [("own", b"1")])
