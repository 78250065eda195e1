"""AWS Glue's registry and framing, on a stand-in. `make test-registry` has AWS's own serializer."""

import json
import uuid
import zlib

import pytest

from tests.e2e.framed import JSON_ORDER, ORDER, SHOP, SIZED, from_input, rows, spec_of
from tests.support.avro import record
from tests.support.glue import REGION, Glue, frame

SEVEN = b"\x0e"
MIB = 1 << 20


@pytest.fixture
def glue(kspec):
    with Glue() as server:
        kspec.env.update(server.env)
        yield server


def make_spec(kspec, value=None, glue="default-registry", source=None, **more):
    value = {"format": "avro", "framing": "glue", **(value or {})}
    named = {"glue": glue} if glue else {}
    return spec_of(kspec, {**named, "value": value, **(source or {})}, **more)


def test_avro_and_json_plain_and_compressed(kspec, glue):
    old, new = glue.add("orders", ORDER), glue.add("orders", SIZED)
    values = old.frame(b"\2"), old.frame(b"\4"), new.frame(b"\6\2", True), old.frame(b"\x08", True)
    assert rows(from_input(kspec, make_spec(kspec), *values)) == [
        {"id": id_, "size": size} for id_, size in [(1, 5), (2, 5), (3, 1), (4, 5)]
    ]

    version = glue.add("in-json", JSON_ORDER, "JSON")
    spec = make_spec(kspec, {"format": "json_schema", "subjects": "in-json"})
    long = json.dumps({"id": 2, "unread": "x" * 2 * MIB}).encode()
    values = (
        version.frame(b'{"id": 1}'),
        version.frame(long, True),
        version.frame(b'{"id":3}', True),
    )
    assert rows(from_input(kspec, spec, *values)) == [{"id": 1}, {"id": 2}, {"id": 3}]


def test_protobuf_messages_by_rank(kspec, glue):
    shop = glue.add("orders", SHOP, "PROTOBUF")
    values = [b"\0\n\4Bath", b"\1\x08\1", b"\2", b"\3\n\3tea", b"\4\x08\2", b"\5", b""]
    values = [shop.frame(value, compressed) for compressed in (False, True) for value in values]
    written = [{"town": "Bath"}, {"id": 1, "gift_tags": {}}, {"sku": "tea"}, {"cents": 2}] * 2

    ran = from_input(kspec, make_spec(kspec, {"format": "protobuf"}), *values)
    assert rows(ran) == written
    for refusal in ("no message at index 2", "no message at index 5", "no message index follows"):
        assert refusal in ran.stderr

    kspec.write("shop.proto", SHOP)
    asked = len(glue.requests)
    spec = make_spec(kspec, {"format": "protobuf", "schema": "shop.proto"}, glue=None)
    assert rows(from_input(kspec, spec, *values)) == written
    assert len(glue.requests) == asked


def test_a_file_stands_for_the_first_id_or_those_listed(kspec):
    kspec.write("order.avsc", json.dumps(ORDER))
    first, second = uuid.uuid4(), uuid.uuid4()
    values = frame(first, SEVEN), frame(second, SEVEN)
    ran = from_input(kspec, make_spec(kspec, {"schema": "order.avsc"}, glue=None), *values)
    assert rows(ran) == [{"id": 7}]
    assert f"set source.glue, or if the file suits both, `ids: [{first}, {second}]`" in ran.stderr
    both = {"schema": "order.avsc", "ids": [str(first), str(second)]}
    assert len(rows(from_input(kspec, make_spec(kspec, both, glue=None), *values))) == 2


def test_what_does_not_inflate_is_a_bad_record(kspec, glue):
    version = glue.add("orders", ORDER)
    whole = zlib.compress(SEVEN)
    refused = {
        whole[:-1]: "it is cut short",
        whole + b"!": "bytes follow its end",
        whole[:-1] + b"?": "incorrect data check",
        zlib.compress(bytes(64 * MIB + 1), 1): "it inflates to more than 64 MiB",
    }
    values = [frame(version.id, rest, True) for rest in (*refused, whole)]
    ran = from_input(kspec, make_spec(kspec), *values, frame(uuid.uuid4(), SEVEN))
    assert rows(ran) == [{"id": 7}]
    for why in (*refused.values(), "has no schema with id"):
        assert why in ran.stderr


def test_check_and_lock_see_every_available_version(kspec, glue):
    for doc in "abc":
        glue.add("orders", {**ORDER, "doc": doc}, registry="shop")
    wrong = glue.add("orders", record("shop.Order", number="long"), registry="shop")
    spec = make_spec(kspec, glue="shop", sink={"mode": "upsert", "keys": "id"})
    assert "version 4 of orders" in kspec("check", spec, expect=1).stderr

    wrong.status = "FAILURE"
    kspec("lock", spec)
    online = kspec("build", spec, "--emit", "c", "-o", "-").stdout
    glue.stop()
    assert kspec("build", spec, "--offline", "--emit", "c", "-o", "-").stdout == online


def test_names_that_are_not_there(kspec, glue):
    for name in ("a", "b", "orders-value"):
        glue.add(name, ORDER)
    assert 'it has "orders-value"' in kspec("check", make_spec(kspec), expect=1).stderr
    kspec("check", make_spec(kspec, {"strategy": "topic"}))
    no_registry = kspec("check", make_spec(kspec, glue="shop"), expect=1).stderr
    assert f'Glue has no registry "shop" in {REGION}' in no_registry


def test_the_address_and_the_login_can_be_its_own(kspec, glue):
    glue.add("orders", ORDER)
    env = {"AWS_ENDPOINT_URL_GLUE": None, "AWS_REGION": None}
    own = {"registry": "default-registry", "url": glue.url, "aws": {"region": REGION}}
    kspec("check", make_spec(kspec, glue=own), env=env)
    del own["aws"]
    kspec("check", make_spec(kspec, glue=own, source={"aws": {"region": REGION}}), env=env)


def test_refusals_exit_3_and_name_the_step(kspec, glue):
    glue.add("orders", ORDER)
    spec = make_spec(kspec)
    log = kspec("check", spec, env={"AWS_SECRET_ACCESS_KEY": "wrong"}, expect=3).stderr
    assert "refused ListSchemaVersions" in log
    assert "InvalidSignatureException" in log
    glue.denied.add("GetSchemaVersion")
    assert "refused GetSchemaVersion" in kspec("check", spec, expect=3).stderr


def test_a_binary_waits_out_throttling_and_compiles_a_new_version(kspec, glue, producer, topic, db):
    old, key = glue.add(topic, ORDER), glue.add(f"{topic}-key", record("Key", k="long"))
    source = {"key": {"format": "avro", "framing": "glue"}}
    sink = {"create": True, "evolve": True, "mode": "upsert", "keys_from": "key"}
    running = kspec.build(make_spec(kspec, source=source, sink=sink)).start()
    producer.produce(topic, [old.frame(SEVEN, True)], key=lambda _: key.frame(b"\2", True))
    running.wait_until(lambda: db.query("SELECT to_regclass('t')")[0][0] and db.query("TABLE t"))

    new = glue.add(topic, SIZED)
    glue.exception = "ThrottlingException"
    producer.produce(topic, [new.frame(b"\x10\2")], key=lambda _: key.frame(b"\4"))
    running.wait_for_log("ThrottlingException")
    glue.exception = None
    running.wait_until(lambda: len(db.query("TABLE t")) == 2)
    assert db.query("SELECT k, id FROM t ORDER BY k") == [(1, 7), (2, 8)]

    glue.exception = "ExpiredTokenException"
    producer.produce(topic, [glue.add(topic, ORDER).frame(SEVEN)], key=lambda _: key.frame(b"\6"))
    assert "the token has expired" in running.wait(3).stderr
