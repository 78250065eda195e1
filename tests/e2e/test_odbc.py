"""The ODBC sink, with the code of each dialect. docs/oracle-and-netezza.md says against what."""

import json
import random
import subprocess
from datetime import datetime
from decimal import Decimal

import pytest

from tests.e2e.numbered import HASTY
from tests.support.odbc import STAND_IN, OdbcDatabase, real_string
from tests.support.postgres import PASSWORD, USER
from tests.support.sinks import DOUBLES, envelope_schema, unmatched

FIELDS = {"id": "int64", "part": "int32", "version": "int32", "note": "string"}
NOTE_REQUIRED = 'CREATE TABLE {table} ("id" NUMERIC(19), "note" VARCHAR(20) NOT NULL)'
ID_AND_NOTE = {"id": "int64", "note": "string"}
UPSERT = {"mode": "upsert", "keys": ["id"], "tombstones": "skip"}
DIALECTS = ["oracle", "netezza"]

# For what both dialects do alike until they meet their own servers.
once_without_servers = pytest.mark.parametrize(
    "odbc", [name for name in DIALECTS if real_string(name)] or DIALECTS[:1], indirect=True
)


@pytest.fixture(params=DIALECTS)
def odbc(request, kspec):
    db = None if real_string(request.param) else request.getfixturevalue("db")
    database = OdbcDatabase(request.param, db)
    kspec.env.update(database.env)
    yield database
    database.close()


def spec(kspec, odbc, fields=FIELDS, topic="t", sink=(), **sections):
    source = {
        "brokers": "${KAFKA_BROKERS}",
        "topics": [topic],
        "group": odbc.group,
        "properties": HASTY,
        "key": "string",
        "value": {"format": "json", "fields": fields},
    }
    sink = {
        "dialect": odbc.dialect,
        "url": "${ODBC_URL}",
        "table": odbc.names["table"],
        "create": True,
        **dict(sink),
    }
    return kspec.spec({"source": source, "sink": sink, **sections})


def dead_letters(odbc):
    return {"action": "dead_letter", "table": odbc.names["letters"]}


def feed(kspec, path, values, expect=0):
    """A value that is no dict is the key of a tombstone."""
    records = [
        {"value": value} if isinstance(value, dict) else {"key": str(value), "value": None}
        for value in values
    ]
    lines = "".join(json.dumps(record) + "\n" for record in records)
    return kspec("run", path, "--input", "-", stdin=lines, expect=expect)


@once_without_servers
def test_a_name_that_starts_with_a_schema(kspec, odbc):
    if real_string(odbc.dialect):
        pytest.skip("it names a schema of the stand-in")
    path = spec(kspec, odbc, sink={"table": "public.orders"})
    assert "write `schema: public`" in feed(kspec, path, [{"id": 1}], expect=1).stderr


def test_every_type_arrives_unchanged(kspec, odbc):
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
    feed(kspec, spec(kspec, odbc, fields), [value, {"big": 1}])
    at = datetime.fromisoformat(value["at"])
    full, empty = odbc.query('SELECT * FROM {table} ORDER BY "big"')
    assert full[:3] + full[4:] == (-(2**63), Decimal(amount), 0.1 + 0.2, text, b"\0\xff\0", at)
    assert int(full[3]) == 1
    assert empty == (1, None, None, None, None, None, None)


def one_by_one(mode, versioned, first, records):
    """The rows in the end, and how many updates matched none."""
    table = {(row["id"], row["part"]): (row["version"], row["note"]) for row in first}
    missed = 0
    for record in records:
        if not isinstance(record, dict):
            table = {key: row for key, row in table.items() if key[0] != record}
            continue
        key, row = (record["id"], record["part"]), (record["version"], record["note"])
        if key not in table and mode == "update":
            missed += 1
        elif key not in table:
            table[key] = row
        elif mode != "insert_ignore":
            stored = table[key][0]
            if not versioned or stored is None or (row[0] is not None and stored <= row[0]):
                table[key] = row
    return sorted(key + row for key, row in table.items()), missed


@pytest.mark.parametrize(
    ("mode", "more"),
    [
        ("insert_ignore", {}),
        ("upsert", {}),
        ("upsert", {"newer_by": "version"}),
        ("upsert", {"indexing": {"distribute": ["id"]}}),
        ("upsert", {"indexing": {"distribute": ["id"]}, "newer_by": "version"}),
        ("update", {"newer_by": "version"}),
    ],
    ids=["ignore", "upsert", "newer", "no-key", "no-key-newer", "update"],
)
def test_a_batch_equals_its_records_one_by_one(kspec, odbc, mode, more):
    chance = random.Random(5)
    keys = [{"id": number, "part": part} for number in range(8) for part in range(3)]
    first = [{**key, "version": 1, "note": "first"} for key in keys[::2]]
    records = [
        {**chance.choice(keys), "version": chance.choice([None, *range(6)]), "note": f"n{number}"}
        if chance.random() < 0.97
        else chance.randrange(8)
        for number in range(150)
    ]
    sink = {"keys": ["id", "part"], "tombstones": "delete", "delete_keys": ["id"], **more}
    feed(kspec, spec(kspec, odbc, sink={**sink, "mode": "upsert"}), first)
    process = feed(kspec, spec(kspec, odbc, sink={**sink, "mode": mode}), records)
    rows, missed = one_by_one(mode, "newer_by" in more, first, records)
    assert sorted(odbc.rows(*FIELDS)) == rows != []
    assert unmatched(process) == missed


def test_an_upsert_without_a_key_leaves_other_columns_alone(kspec, odbc):
    odbc.execute('CREATE TABLE {table} ("id" NUMERIC(19), "note" VARCHAR(9), "more" VARCHAR(9))')
    odbc.execute("INSERT INTO {table} VALUES (1, 'old', 'by hand')")
    path = spec(kspec, odbc, ID_AND_NOTE, sink=UPSERT)
    feed(kspec, path, [{"id": 1, "note": "new"}, {"id": 2, "note": "b"}])
    assert odbc.rows("id", "note", "more") == [(1, "new", "by hand"), (2, "b", None)]


@pytest.mark.parametrize("odbc", ["oracle"], indirect=True)
def test_a_unique_index_counts_as_a_constraint(kspec, odbc):
    odbc.execute('CREATE TABLE {table} ("id" NUMERIC(19), "note" VARCHAR(9))')
    odbc.execute('CREATE UNIQUE INDEX {letters} ON {table} ("id", "note")')
    odbc.execute("INSERT INTO {table} VALUES (1, 'a')")
    path, records = spec(kspec, odbc, ID_AND_NOTE, sink=UPSERT), [{"id": 1, "note": "b"}]
    assert "error[K0470]" in kspec("check", path, "--target", expect=1).stderr
    assert "set `keys: [id, note]`" in feed(kspec, path, records, expect=1).stderr
    feed(kspec, spec(kspec, odbc, ID_AND_NOTE, sink=UPSERT | {"keys": ["id", "note"]}), records)
    assert sorted(odbc.rows("id", "note")) == [(1, "a"), (1, "b")]


def test_unmatched_updates_are_counted_once_among_bad_records(kspec, odbc):
    odbc.execute(NOTE_REQUIRED)
    odbc.execute("INSERT INTO {table} VALUES (300, 'old')")
    records = [{"id": number, "note": "new"} for number in range(600)] + [{"id": 300}]
    path = spec(kspec, odbc, ID_AND_NOTE, sink=UPSERT | {"mode": "update"}, errors="skip")
    assert "1 written, 599 unmatched, 1 bad" in feed(kspec, path, records).stderr
    assert odbc.rows("id", "note") == [(300, "new")]


def test_a_null_that_may_be_unchanged_replaces_no_value(kspec, odbc):
    schema = envelope_schema({"id": "long", "n": "long", "points": DOUBLES})
    value = {"format": "avro", "schema": kspec.write("event.avsc", json.dumps(schema)).name}
    source = {"brokers": "${KAFKA_BROKERS}", "topics": "t", "group": odbc.group, "value": value}
    sink = {"mode": "upsert", "keys": ["id"], "newer_by": "n"}
    errors = dead_letters(odbc)
    path = spec(kspec, odbc, sink=sink, source=source, transforms=["debezium"], errors=errors)
    rows = [(1, 5, [0.5]), (1, 4, None), (1, 6, None), (2, 1, None), (2, 2, None)]
    images = [{"id": key, "n": n, "points": points} for key, n, points in rows]
    feed(kspec, path, [{"op": "u", "before": None, "after": image} for image in images])
    assert odbc.rows("id", "n") == [(1, 5), (2, 2)]
    [(offset, error)] = odbc.rows("OFFSET", "ERROR", table="{letters}")
    assert offset == 2
    assert 'column "points"' in error


def test_a_delete_obeys_newer_by(kspec, odbc):
    row = "struct<id int64>"
    fields = {"op": "string", "before": row, "after": row, "source": "struct<lsn int64>"}
    transforms = [{"debezium": {"add_fields": ["lsn"]}}]
    sink = {"mode": "upsert", "keys": ["id"], "newer_by": "__lsn"}
    events = [
        {"op": op, image: {"id": key}, "source": {"lsn": lsn}}
        for key, deleted_at in enumerate([4, 5, None])
        for op, image, lsn in [("c", "after", 5), ("d", "before", deleted_at)]
    ]
    feed(kspec, spec(kspec, odbc, fields, sink=sink, transforms=transforms), events)
    assert odbc.rows("id", "__lsn") == [(0, 5)]


def test_debezium_truncates_and_keeps_unchanged_values(kspec, odbc):
    row = "struct<id int64, name string, note string>"
    fields = {"op": "string", "before": row, "after": row, "source": "struct<table string>"}
    path = spec(
        kspec,
        odbc,
        fields,
        sink={"mode": "upsert", "keys": ["id"]},
        transforms=[{"debezium": {"truncates": "truncate"}}],
        errors=dead_letters(odbc),
    )
    unchanged = "__debezium_unavailable_value"
    events = [
        {"op": "c", "after": {"id": 9, "name": "gone", "note": "x"}},
        {"op": "t"},
        {"op": "c", "after": {"id": 1, "name": "old", "note": "long"}},
        {"op": "u", "after": {"id": 1, "name": "new", "note": unchanged}},
        {"op": "u", "after": {"id": 2, "name": "lost", "note": unchanged}},
    ]
    feed(kspec, path, events)
    assert odbc.rows("id", "name", "note") == [(1, "new", "long")]
    [(offset, error)] = odbc.rows("OFFSET", "ERROR", table="{letters}")
    assert offset == 4
    assert "REPLICA IDENTITY FULL" in error


@pytest.mark.parametrize("deletes", ["delete", "rewrite"])
def test_debezium_rows_leave_and_enter_a_filter(kspec, odbc, deletes):
    path = spec(
        kspec,
        odbc,
        {"id": "int64", "n": "int64", "ratios": "array<float64>"},
        sink={"keys": ["id"], "mode": "upsert"},
        transforms=[{"debezium": {"deletes": deletes}}, {"keep_if": "n > 0"}],
        errors=dead_letters(odbc),
    )
    rows = [("c", 1, 5), ("c", 2, 6), ("u", 1, 0), ("u", 2, 7), ("u", 3, 8), ("c", 4, 9)]
    events = [{"op": op, "after": {"id": id_, "n": n}} for op, id_, n in rows]
    feed(kspec, path, [*events, {"op": "d", "before": {"id": 4, "n": 0}}])
    if deletes == "delete":
        assert odbc.rows("id", "n") == [(2, 7)]
    else:
        assert odbc.rows("id", "n", "__deleted") == [
            (1, 5, "true"),
            (2, 7, "false"),
            (4, 9, "true"),
        ]
    [(offset, error)] = odbc.rows("OFFSET", "ERROR", table="{letters}")
    assert offset == 4
    assert '"ratios"' in error


def test_evolving_and_checking_against_the_catalogue(kspec, odbc):
    feed(kspec, spec(kspec, odbc, {"id": "int64"}), [{"id": 1}])
    lacking = kspec("check", spec(kspec, odbc, ID_AND_NOTE), "--target", expect=1)
    assert 'has no column "note"' in lacking.stderr
    mistyped = kspec("check", spec(kspec, odbc, {"id": "date"}), "--target", expect=1)
    assert "but its field is date" in mistyped.stderr
    feed(kspec, spec(kspec, odbc, ID_AND_NOTE, sink={"evolve": True}), [{"id": 2, "note": "b"}])
    assert odbc.rows("id", "note") == [(1, None), (2, "b")]


def test_a_live_column_is_never_overrun(kspec, odbc):
    odbc.execute(NOTE_REQUIRED)
    failed = feed(kspec, spec(kspec, odbc, ID_AND_NOTE), [{"note": "x" + " " * 20}], expect=1)
    assert "the column takes 20" in failed.stderr


def test_bad_rows_are_found_kept_and_replayed(kspec, odbc, producer, topic):
    odbc.execute(NOTE_REQUIRED)
    bad, long = [0, 1, 700, 1001, 1199], "x" * 40_000
    headers = [("trace", b"\0\xff"), ("none", None), ("empty", b"")]
    for number in range(1200):
        value = {"id": number, "padding": long} if number in bad else {"id": number, "note": "ok"}
        producer.send(topic, json.dumps(value).encode(), key=b"", headers=headers)
    producer.flush()

    stopped = kspec("run", spec(kspec, odbc, ID_AND_NOTE, topic), "--until-end", expect=1)
    assert "offset 0:" in stopped.stderr
    assert odbc.count() == 0

    options = {"fields": ID_AND_NOTE, "topic": topic, "errors": dead_letters(odbc)}
    kspec("run", spec(kspec, odbc, **options), "--until-end")
    assert odbc.rows("id") == [(number,) for number in range(1200) if number not in bad]
    assert sorted(set(odbc.rows("OFFSET", table="{letters}"))) == [(number,) for number in bad]

    odbc.execute("DELETE FROM {table}")
    options["fields"] = {**ID_AND_NOTE, "padding": "string"}
    facts = "length(padding) || ' ' || length($key) || ' ' || to_base64($headers.trace)"
    mended = [{"sql": f"SELECT id, {facts} AS note FROM t"}]
    kspec("replay", spec(kspec, odbc, transforms=mended, **options))
    assert odbc.rows("id", "note") == [(number, "40000 0 AP8=") for number in bad]
    assert odbc.rows("ID", table="{letters}") == []


def test_letters_of_coordinates_are_replayed_from_kafka(kspec, odbc, producer, topic):
    odbc.execute(NOTE_REQUIRED)
    producer.produce(topic, [b'{"id": 1, "spare": "kept in Kafka"}'])
    errors = {**dead_letters(odbc), "keep": "coordinates"}
    options = {"fields": ID_AND_NOTE, "topic": topic, "errors": errors}
    kspec("run", spec(kspec, odbc, **options), "--until-end")
    assert odbc.rows("VALUE", "FORMAT_VERSION", table="{letters}") == [(None, 2)]

    options["fields"] = {**ID_AND_NOTE, "spare": "string"}
    mended = [{"sql": "SELECT id, spare AS note FROM t"}]
    kspec("replay", spec(kspec, odbc, transforms=mended, **options))
    assert odbc.rows("id", "note") == [(1, "kept in Kafka")]


def send_numbers(producer, topic, numbers, partitions=1):
    for number in numbers:
        producer.send(topic, json.dumps({"id": number}).encode(), partition=number % partitions)
    producer.flush()


@once_without_servers
def test_sigkill_again_and_again(kspec, odbc, kafka, producer):
    topic, total = kafka.create_topic(partitions=2), 4000
    send_numbers(producer, topic, range(total), partitions=2)
    runtime = {"batch": {"records": "${BATCH:-2}"}}
    program = kspec.build(spec(kspec, odbc, topic=topic, runtime=runtime))
    for _ in range(2):
        goal = odbc.count() + 50
        running = program.start()
        running.wait_until(lambda goal=goal: odbc.count() >= goal)
        running.kill()
    assert odbc.count() < total, "the kills came too late to test anything"
    program.run("--until-end", env={"BATCH": 500})
    assert odbc.rows("id") == [(number,) for number in range(total)]


@once_without_servers
def test_an_owner_that_was_passed_over_is_fenced(kspec, odbc, producer, topic):
    send_numbers(producer, topic, range(5))
    path = spec(kspec, odbc, topic=topic)
    running = kspec.start("run", path)
    running.wait_until(lambda: odbc.count() == 5)
    mine = 'WHERE "GROUP_ID" = ?'
    odbc.execute(
        f'UPDATE "KSPEC_OFFSETS" SET "OWNER_EPOCH" = 7, "NEXT_OFFSET" = 8 {mine}', odbc.group
    )
    send_numbers(producer, topic, range(5, 10))
    running.wait_until(lambda: odbc.count() >= 7)
    running.stop()
    assert odbc.rows("id") == [(number,) for number in (0, 1, 2, 3, 4, 8, 9)]

    odbc.execute(f'UPDATE "KSPEC_OFFSETS" SET "FORMAT_VERSION" = 1000 {mine}', odbc.group)
    assert "in format 1000" in kspec("run", path, "--until-end", expect=1).stderr


@pytest.fixture
def stand_in(kspec, db):
    """For what can only be done to a server of the test's own."""
    database = OdbcDatabase("oracle", db)
    kspec.env.update(database.env)
    return database


def test_a_lost_connection_and_a_retyped_column(kspec, stand_in, db, producer, topic):
    table = stand_in.names["table"]
    db.execute(f'CREATE TABLE "{table}" (id numeric(19))')
    running = kspec.start("run", spec(kspec, stand_in, {"id": "int64"}, topic, errors="skip"))
    send_numbers(producer, topic, range(5))
    running.wait_until(lambda: db.count(table) == 5)
    db.execute("""SELECT pg_terminate_backend(pid) FROM pg_stat_activity
                  WHERE datname = current_database() AND usename = user
                    AND pid <> pg_backend_pid()""")
    send_numbers(producer, topic, range(5, 10))
    running.wait_until(lambda: db.count(table) == 10)

    db.execute(f'ALTER TABLE "{table}" ALTER id TYPE numeric(19,-1)')
    send_numbers(producer, topic, [11, 20])
    running.wait_until(lambda: db.count(table) > 10)
    assert "skipped a bad record" in running.stop().stderr
    assert db.count(table) == 11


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
def test_a_wrong_connection_string(kspec, stand_in, old, new, code, words):
    kspec.env["ODBC_URL"] = kspec.env["ODBC_URL"].replace(old, new)
    assert words in feed(kspec, spec(kspec, stand_in), [{"id": 1}], expect=code).stderr


def test_user_and_password_replace_those_of_the_connection_string(kspec, stand_in):
    url = kspec.env["ODBC_URL"].replace(PASSWORD, "{a}};Server=}").replace("UID=", " uid=no")
    kspec.env |= {"ODBC_URL": url, "PASSWORD": PASSWORD}
    feed(kspec, spec(kspec, stand_in, sink={"user": USER, "password": "${PASSWORD}"}), [{"id": 1}])


def test_a_row_that_a_view_does_not_admit_is_a_bad_record(kspec, stand_in, db):
    db.execute(f"""
        CREATE TABLE stored (id numeric(19));
        CREATE VIEW "{stand_in.names["table"]}" AS SELECT * FROM stored WHERE id <> 2
            WITH CHECK OPTION""")
    path = spec(kspec, stand_in, {"id": "int64"}, errors="skip")
    assert "44000" in feed(kspec, path, [{"id": number} for number in range(4)]).stderr
    assert db.query("TABLE stored ORDER BY id") == [(0,), (1,), (3,)]


def test_notices_fail_no_array(kspec, stand_in, db):
    table = stand_in.names["table"]
    db.execute(f"""
        CREATE TABLE "{table}" (id numeric(19));
        CREATE FUNCTION chat() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN RAISE NOTICE ''a''; RAISE WARNING ''b''; RETURN NEW; END';
        CREATE TRIGGER chat BEFORE INSERT ON "{table}" FOR EACH ROW EXECUTE FUNCTION chat()""")
    feed(kspec, spec(kspec, stand_in, {"id": "int64"}), [{"id": number} for number in range(4)])
    assert db.count(table) == 4


def test_a_driver_that_keeps_autocommit_is_refused(kspec, stand_in):
    kspec.env["ODBC_URL"] += ";DMConnAttr=*SQL_ATTR_AUTOCOMMIT=SQL_AUTOCOMMIT_ON"
    stderr = feed(kspec, spec(kspec, stand_in), [{"id": 1}], expect=1).stderr
    assert "commits every statement" in stderr


def test_offsets_that_are_refused_blame_no_record(kspec, stand_in, db, producer, topic):
    path = spec(kspec, stand_in, {"id": "int64"}, topic, errors="skip")
    kspec("offsets", path, "--reset", "earliest")
    db.execute('ALTER TABLE "KSPEC_OFFSETS" ADD CHECK ("NEXT_OFFSET" = 0)')
    send_numbers(producer, topic, range(3))
    stderr = kspec("run", path, "--until-end", expect=1).stderr
    assert "KSPEC_OFFSETS" in stderr
    assert "bad record" not in stderr


def test_kspec_itself_needs_no_odbc(kspec):
    listing = subprocess.run(["readelf", "-d", kspec.tool], capture_output=True, check=True)
    assert b"libc.so" in listing.stdout
    assert b"odbc" not in listing.stdout
    assert b"StandIn" not in kspec.tool.read_bytes()
