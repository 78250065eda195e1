"""`kspec verify` on every database: each way of writing, each type, and one snapshot."""

import json
import random

import pytest

from tests.drivers.adapters import MySql, send
from tests.support.sinks import DEAD_LETTERS
from tests.support.verify import counts, named, verify

ID_AND_NOTE = {"id": "int64", "note": "string"}
BY_KEY = {"mode": "upsert", "keys": "id", "keys_from": "key"}
NUMBER_KEY = {"key": {"format": "json", "fields": {"id": "int64"}}}


def test_inserts_are_a_multiset_less_the_dead_letters(kspec, target, producer, topic):
    target.execute("CREATE TABLE t (id bigint, note VARCHAR(20) NOT NULL)")
    rows = [{"id": number % 3, "note": "ok"} for number in range(7)]
    send(producer, topic, [*rows, {"id": 8}, {"id": "nine"}])
    spec = target.spec(ID_AND_NOTE, topic, errors=DEAD_LETTERS)
    kspec("run", spec, "--until-end")
    send(producer, topic, [{"id": 10, "note": "not written yet"}])
    report = verify(kspec, spec)
    assert (report["verdict"], report["records"], report["dead_letters"]) == ("equal", 9, 2)
    assert counts(report) == {"equal": 7}

    target.execute("DELETE FROM t WHERE id = 1; INSERT INTO t VALUES (0, 'ok')")
    report = verify(kspec, spec, expect=1)
    assert counts(report) == {"equal": 5, "missing": 2, "extra": 1}
    assert named(report) == [("extra", 0, "ok"), ("missing", 1, "ok")]


def test_random_patches_versions_and_deletes(kspec, target, producer, topic):
    chance = random.Random(19)
    for _ in range(150):
        value = {"v": chance.randrange(20), "gone": chance.random() < 0.15}
        value |= {name: chance.choice([None, 1, 2]) for name in "ab" if chance.random() < 0.6}
        key = {"id": chance.randrange(12)}
        producer.send(topic, None if chance.random() < 0.05 else value, key=key)
    producer.flush()
    sink = BY_KEY | {"partial": True, "newer_by": "v", "delete_when": "gone = true"}
    spec = target.spec(dict.fromkeys("vab", "int64"), topic, sink, NUMBER_KEY)
    kspec("run", spec, "--until-end")
    first, second, *rest = target.ids()
    assert counts(verify(kspec, spec)) == {"equal": len(rest) + 2}

    target.execute(
        f"UPDATE t SET a = 7 WHERE id = {first}; UPDATE t SET id = 99 WHERE id = {second}"
    )
    report = verify(kspec, spec, expect=1)
    assert named(report) == [("changed", first), ("extra", 99), ("missing", second)]
    [changed] = [row for row in report["tables"][0]["rows"] if "columns" in row]
    assert changed["columns"].keys() == {"a"}
    assert changed["columns"]["a"]["stored"] == 7


TYPED = {
    "id": ("int64", 1, -(2**63)),
    "flag": ("boolean", True, False),
    "small": ("float32", 0.1, 16777216),
    "large": ("float64", 0.1, -1.2345678901234567e-100),
    "price": ("decimal(20,4)", 1.5, 1000000),
    "note": ("string", "Kölsch \U0001f600", " it's \\ "),
    "bytes": ("bytes", "AAH/", "AA=="),
    "day": ("date", "2020-03-27", "0001-01-01"),
    "at": ("timestamp", "2020-03-27T23:53:37.910", "1969-12-31T00:00:00"),
    "uid": ("uuid", "A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11", "0" * 32),
    "list": ("array<int32>", [1, None], []),
    "doc": ("json", {"b": 1.50, "a": ["é\n", {"z": 1e30, "": None}]}, [-0.0]),
}


def test_no_type_raises_a_false_alarm(kspec, target, producer, topic):
    rows = [{name: column[i] for name, column in TYPED.items()} for i in (1, 2)]
    send(producer, topic, [*rows, {"id": 3}])
    fields = {name: column[0] for name, column in TYPED.items()}
    if target.dialect == "netezza":  # Its rows have room for only one document.
        del fields["list"]
    spec = target.spec(fields, topic)
    kspec("run", spec, "--until-end")
    assert counts(verify(kspec, spec)) == {"equal": 3}

    target.execute("UPDATE t SET large = large * 1.0000000000000004 WHERE id = 1")
    assert counts(verify(kspec, spec, expect=1)) == {"equal": 2, "missing": 1, "extra": 1}


def test_rows_and_offsets_are_of_one_moment(kspec, target, producer, topic):
    """The pipeline commits all the while, so a second moment would show extra rows."""
    spec = target.spec({"id": "int64"}, topic)
    send(producer, topic, [0])
    pipeline = kspec.start("run", spec)
    pipeline.wait_until(target.count)
    verifier, sent = kspec.start("verify", spec, "--format", "json"), 1
    while verifier.returncode is None:
        send(producer, topic, [sent])
        sent += 1
    report = json.loads(verifier.wait().stdout)
    pipeline.stop()
    assert counts(report) == {"equal": report["partitions"][0]["to"]}


MYSQL_TYPES = {
    "bits": ("BIT(9)", "int32", 257),
    "year": ("YEAR", "int32", 2020),
    "huge": ("BIGINT UNSIGNED", "decimal", 2**64 - 1),
    "padded": ("INT(6) ZEROFILL", "int32", 12),
    "fixed": ("DOUBLE(20,3)", "float64", 1234.567),
    "narrow": ("FLOAT(9,2)", "float32", 0.07),
    "small": ("FLOAT", "float32", 1.2345678),
    "clock": ("TIME(3)", "time", "23:53:37.91"),
    "stamp": ("TIMESTAMP(6) NULL", "timestamp", "2020-03-27T23:53:37.91Z"),
    "latin": ("VARCHAR(9) CHARACTER SET latin1", "string", "Kölsch"),
    "flags": ("SET('a', 'b')", "string", "a,b"),
    "doc": ("JSON", "json", {"b": 1.5, "a": [100.0, "é"]}),
    "uid": ("UUID", "string", "A0EEBC999C0B4EF8BB6D6BB9BD380A11"),
}


@pytest.mark.parametrize("target", [MySql], indirect=True, ids=["mysql"])
def test_mysqls_own_types_and_collations(kspec, target, producer, topic):
    types = MYSQL_TYPES.copy()
    if not target.own.server.is_mariadb:
        del types["uid"]
    columns = ", ".join(f"`{name}` {column[0]}" for name, column in types.items())
    key = "name VARCHAR(9) CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci PRIMARY KEY"
    target.run(f"CREATE TABLE t ({key}, {columns})")
    value = {name: column[2] for name, column in types.items()}
    send(producer, topic, [value | {"name": "Bo"}, {"name": "ZOË"}, {"name": "zoe ", "year": 1999}])
    fields = {name: column[1] for name, column in types.items()} | {"name": "string"}
    spec = target.spec(fields, topic, {"mode": "upsert", "keys": "name"})
    kspec("run", spec, "--until-end")
    assert counts(verify(kspec, spec)).keys() == {"equal", "collation"}

    target.run("UPDATE t SET small = 1.2345679 + 1e-7, bits = 1 WHERE name = 'Bo'")
    [changed] = verify(kspec, spec, expect=1)["tables"][0]["rows"]
    assert changed["columns"].keys() == {"small", "bits"}
