"""What only the ODBC driver and its two dialects do."""

import json
import re
import subprocess
from datetime import datetime
from decimal import Decimal

import pytest

from tests.drivers.adapters import TARGETS, Capability, send
from tests.support.odbc import STAND_IN
from tests.support.postgres import PASSWORD, USER

ID = {"id": "int64"}
ID_AND_NOTE = {"id": "int64", "note": "string"}
UPSERT = {"mode": "upsert", "keys": ["id"], "tombstones": "skip"}


def on(*dialects):
    adapters = [adapter for adapter in TARGETS if adapter.dialect in dialects]
    return pytest.mark.parametrize("target", adapters, ids=dialects, indirect=True)


both, oracle, netezza = on("oracle", "netezza"), on("oracle"), on("netezza")
stand_in = pytest.mark.needs(Capability.OWN_SERVER)


@both
def test_every_type_arrives_unchanged(target):
    fields = {
        "big": "int64",
        "amount": "decimal(38,10)",
        "ratio": "float64",
        "flag": "boolean",
        "it's ? {x}": "string",
        "raw": "bytes",
        "at": "timestamp",
    }
    fields = {f"`{name}`": type_ for name, type_ in fields.items()}
    amount, text = "-1234567890123456789012345678.0123456789", "é€😀 '; -- \\"
    value = {"big": -(2**63), "amount": amount, "ratio": 0.1 + 0.2, "flag": True}
    value |= {"it's ? {x}": text, "raw": "AP8A", "at": "9999-12-31T23:59:59.999999"}
    target.feed(target.spec(fields), [value, {"big": 1}])
    at = datetime.fromisoformat(value["at"])
    full, empty = target.query('SELECT * FROM t ORDER BY "big"')
    assert full[:3] + full[4:] == (-(2**63), Decimal(amount), 0.1 + 0.2, text, b"\0\xff\0", at)
    assert int(full[3]) == 1
    assert empty == (1, None, None, None, None, None, None)


@both
def test_a_live_column_is_never_overrun(target):
    target.execute("CREATE TABLE t (id bigint, note VARCHAR(20))")
    failed = target.feed(target.spec(ID_AND_NOTE), [{"note": "x" + " " * 20}], expect=1)
    assert "the column takes 20" in failed.stderr


@oracle
def test_a_unique_index_counts_as_a_constraint(kspec, target):
    target.execute("""CREATE TABLE t (id bigint, note text);
                      CREATE UNIQUE INDEX both_columns ON t (id, note);
                      INSERT INTO t VALUES (1, 'a')""")
    spec, records = target.spec(ID_AND_NOTE, sink=UPSERT), [{"id": 1, "note": "b"}]
    assert "error[K0470]" in kspec("check", spec, "--target", expect=1).stderr
    assert "set `keys: [id, note]`" in target.feed(spec, records, expect=1).stderr
    target.feed(target.spec(ID_AND_NOTE, sink=UPSERT | {"keys": ["id", "note"]}), records)
    assert target.rows("id, note") == [(1, "a"), (1, "b")]


@oracle
@stand_in
def test_a_name_that_starts_with_a_schema(target):
    spec = target.spec(ID, sink={"table": "public.orders"})
    assert "write `schema: public`" in target.feed(spec, [{"id": 1}], expect=1).stderr


@oracle
@stand_in
@pytest.mark.parametrize(
    ("old", "new", "code", "words"),
    [
        (str(STAND_IN), "PostgreSQL Unicode", 1, "leads to PostgreSQL"),
        (PASSWORD, "wrong-s3cret", 3, "authentication failed"),
        (str(STAND_IN), "Missing", 1, "Missing"),
        ("Driver=", "Pilot=", 1, "not an ODBC connection string"),
    ],
    ids=["product", "password", "driver", "no driver"],
)
def test_a_wrong_connection_string(kspec, target, old, new, code, words):
    kspec.env["DATABASE_URL"] = kspec.env["DATABASE_URL"].replace(old, new)
    assert words in target.feed(target.spec(ID), [{"id": 1}], expect=code).stderr


@oracle
@stand_in
def test_user_and_password_replace_those_of_the_connection_string(kspec, target):
    url = kspec.env["DATABASE_URL"].replace(PASSWORD, "{a}};Server=}").replace("UID=", " uid=no")
    kspec.env |= {"DATABASE_URL": url, "PASSWORD": PASSWORD}
    target.feed(target.spec(ID, sink={"user": USER, "password": "${PASSWORD}"}), [{"id": 1}])


@oracle
@stand_in
def test_a_row_that_a_view_does_not_admit_is_a_bad_record(target, db):
    db.execute("""
        CREATE TABLE stored (id numeric(19));
        CREATE VIEW "t" AS SELECT * FROM stored WHERE id <> 2
            WITH CHECK OPTION""")
    path = target.spec(ID, errors="skip")
    assert "44000" in target.feed(path, [{"id": number} for number in range(4)]).stderr
    assert db.query("TABLE stored ORDER BY id") == [(0,), (1,), (3,)]


@oracle
@stand_in
def test_notices_fail_no_array(target, db):
    db.execute("""
        CREATE TABLE "t" (id numeric(19));
        CREATE FUNCTION chat() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN RAISE NOTICE ''a''; RAISE WARNING ''b''; RETURN NEW; END';
        CREATE TRIGGER chat BEFORE INSERT ON "t" FOR EACH ROW EXECUTE FUNCTION chat()""")
    target.feed(target.spec(ID), [{"id": number} for number in range(4)])
    assert target.count() == 4


@oracle
@stand_in
def test_a_driver_that_keeps_autocommit_is_refused(kspec, target):
    kspec.env["DATABASE_URL"] += ";DMConnAttr=*SQL_ATTR_AUTOCOMMIT=SQL_AUTOCOMMIT_ON"
    stderr = target.feed(target.spec(ID), [{"id": 1}], expect=1).stderr
    assert "commits every statement" in stderr


@oracle
def test_a_scalar_has_a_place_among_documents(kspec, target):
    spec = target.spec({"doc": "json", "list": "array<int32>"})
    assert re.findall(r'"(\w+)" IS JSON', kspec("plan", spec, "--sql").stdout) == ["list"]
    spec = target.spec(ID, sink={"payload": True})
    assert "IS JSON" in kspec("plan", spec, "--sql").stdout
    target.feed(
        target.spec({"id": "int64", "doc": "json"}), [{"id": 1, "doc": 5}, {"id": 2, "doc": [5]}]
    )
    assert [json.loads(doc) for _, doc in target.query("SELECT * FROM t ORDER BY id")] == [5, [5]]


@oracle
@pytest.mark.parametrize("more", [{}, {"newer_by": "note"}], ids=["merge", "update"])
def test_lobs_come_after_every_other_parameter(target, more):
    fields = {"id": "string", "raw": "bytes", "note": "string"}
    values = [
        {"id": "a", "raw": "AA==", "note": "1"},
        {"id": "a", "raw": "/w==", "note": "2" * 4000},
    ]
    target.feed(target.spec(fields, sink=UPSERT | more), values)
    assert target.query("SELECT * FROM t") == [("a", b"\xff", "2" * 4000)]


@oracle
@stand_in
@pytest.mark.parametrize("number", [12154, 12262])
def test_a_failed_look_up_is_an_outage(kspec, target, number):
    url = kspec.env["DATABASE_URL"].replace(PASSWORD, "none")
    kspec.env["DATABASE_URL"] = f"{url};NativeError={number}"
    assert "HY000" in target.feed(target.spec(ID), [{"id": 1}], expect=3).stderr


@netezza
def test_no_update_sets_a_column_that_distributes_rows(kspec, target):
    target.feed(target.spec(ID_AND_NOTE, sink={"indexing": {"distribute": ["note"]}}), [{"id": 1}])
    spec, records = target.spec(ID_AND_NOTE, sink=UPSERT), [{"id": 2, "note": "b"}]
    assert "error[K0407]" in kspec("check", spec, "--target", expect=1).stderr
    assert 'no update can set "note"' in target.feed(spec, records, expect=1).stderr
    target.feed(target.spec(ID_AND_NOTE, sink=UPSERT | {"keys": ["id", "note"]}), records)
    assert target.ids() == [1, 2]


@netezza
@stand_in
def test_a_driver_that_ignores_arrays_loses_no_row(kspec, target, producer, topic):
    kspec.env["DATABASE_URL"] += ";Arrays=Ignored"
    send(producer, topic, range(4))
    assert "one at a time" in kspec("run", target.spec(ID, topic), "--until-end").stderr
    assert target.ids() == [0, 1, 2, 3]


def test_kspec_itself_needs_no_odbc(kspec):
    listing = subprocess.run(["readelf", "-d", kspec.tool], capture_output=True, check=True)
    assert b"libc.so" in listing.stdout
    assert b"odbc" not in listing.stdout
    assert b"StandIn" not in kspec.tool.read_bytes()
