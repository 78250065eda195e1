"""A target follows its source table, however the table's changes reach Kafka.

A real table gets random inserts, updates, key changes and deletes. They become a topic in one of
several forms, which is partly compacted, gains partitions, and is read as a backlog. The pipeline's
filters and routes are SQL, so PostgreSQL says what each target table has to hold.
"""

import itertools
import json
import random
from dataclasses import dataclass, field

import pytest
from psycopg.rows import dict_row

from tests.support.avro import record

CHANGES, IDS = 1000, range(150)
COLUMNS = {"id": "int", "region": "string?", "total": "int?", "note": "string?"}
FIELDS = {"id": "int32", "region": "string", "total": "int32", "note": "string"}
ROW = record("Value", **COLUMNS)
ENVELOPE = record(
    "Envelope",
    before=["null", ROW],
    after=["null", "Value"],
    source=record("io.debezium.connector.postgresql.Source", lsn="long"),
    op="string",
)


def random_columns(chance):
    return {
        "region": chance.choice(["north", "south", "east", None]),
        "total": chance.choice([None, *range(0, 100, 10)]),
        "note": f"note {chance.randrange(1000)}",
    }


def change_at_random(source, table, chance):
    """Yields each change as (before, after). A new key is a delete and an insert, as in a log."""

    def run(statement, **values):
        return source.execute(f"{statement} RETURNING *", values).fetchone()

    source.execute(f"CREATE TABLE {table} (id int PRIMARY KEY, region text, total int, note text)")
    rows = {}
    for _ in range(CHANGES):
        key, other, roll = chance.choice(IDS), chance.choice(IDS), chance.random()
        before, new = rows.pop(key, None), random_columns(chance)
        if not before:
            values = "%(id)s, %(region)s, %(total)s, %(note)s"
            after = run(f"INSERT INTO {table} VALUES ({values})", id=key, **new)
        elif roll < 0.2:
            before, after = run(f"DELETE FROM {table} WHERE id = %(id)s", id=key), None
        elif roll < 0.4 and other != key and other not in rows:
            after = run(f"UPDATE {table} SET id = %(new)s WHERE id = %(id)s", id=key, new=other)
            yield before, None
            before = None
        else:
            name = chance.choice(list(new))
            statement = f"UPDATE {table} SET {name} = %(new)s WHERE id = %(id)s"
            after = run(statement, id=key, new=new[name])
        if after:
            rows[after["id"]] = after
        yield before, after


def key_alone(row):
    return dict.fromkeys(COLUMNS) | {"id": row["id"]}


def whole_events(before, after):
    """With REPLICA IDENTITY FULL."""
    op = "u" if before and after else "c" if after else "d"
    event = {"before": before, "after": after, "source": {"lsn": 0}, "op": op}
    return [event] if after else [event, None]


def events(before, after):
    """With the default replica identity."""
    event, *tombstone = whole_events(before, after)
    return [event | {"before": None if after else key_alone(before)}, *tombstone]


def marked_rows(before, after):
    """As ExtractNewRecordState leaves them under `rewrite`."""
    return [(after or key_alone(before)) | {"__deleted": "false" if after else "true"}]


def rows(_before, after):
    return [after]


@dataclass
class Form:
    values: callable  # Those of the records that one change becomes.
    schema: dict | None  # Avro's; without one, the records are schemaless JSON.
    transforms: list = field(default_factory=list)


FORMS = {
    "events": Form(events, ENVELOPE, ["debezium"]),
    "json-events": Form(events, None, ["debezium"]),
    "whole-events": Form(whole_events, ENVELOPE, [{"debezium": {"replica_identity": "full"}}]),
    "marked-rows": Form(marked_rows, record("Value", **COLUMNS, __deleted="string"), ["debezium"]),
    "flattened-rows": Form(rows, ROW, ["debezium"]),
    "rows": Form(rows, ROW),
    "json-rows": Form(rows, None),
}


@dataclass
class Pipeline:
    routes: dict  # Each table's `when`, or None; a table that starts with "drop" drops.
    filters: list  # As (transform, condition).
    keys_from: str

    def queries(self, source):
        """What each table has to hold."""
        tests = {"keep_if": "IS TRUE", "drop_if": "IS NOT TRUE"}
        passed = [f"({condition}) {tests[kind]}" for kind, condition in self.filters]
        for table, when in self.routes.items():
            where = " AND ".join([*passed, f"({when or 'true'})"])
            if not table.startswith("drop"):
                yield table, f"SELECT {', '.join(COLUMNS)} FROM {source} WHERE {where}"
            passed.append(f"({when}) IS NOT TRUE")


PIPELINES = {
    "filters": Pipeline(
        {"kept": None}, [("keep_if", "total >= 30"), ("drop_if", "region = 'east'")], "key"
    ),
    "routes": Pipeline(
        {"north": "region = 'north'", "drop": "total < 20", "odd": "id % 2 = 1", "rest": None},
        [("keep_if", "total <> 50 OR region IS NULL")],
        "value",
    ),
}


def compacted(records, chance):
    """The reader falls behind for a while, and finds only each key's last record of that time."""
    start = chance.randrange(len(records) // 2, len(records) * 3 // 4)
    end = chance.randrange(len(records) * 9 // 10, len(records))
    last = {each["key"]["id"]: each for each in records[start:end]}
    survivors = [each for each in records[start:end] if last[each["key"]["id"]] is each]
    return records[:start] + survivors + records[end:]


def as_backlog(records, chance):
    """The topic grows from two partitions to three, and is read in pieces of each."""
    grown = chance.randrange(len(records) * 3 // 4, len(records) * 9 // 10)
    partitions = [[], [], []]
    for number, each in enumerate(records):
        partition = each["key"]["id"] % (2 if number < grown else 3)
        place = {"partition": partition, "offset": len(partitions[partition])}
        partitions[partition].append(each | place)
    while any(partitions):
        partition, size = chance.choice(partitions), chance.randrange(1, 200)
        yield from partition[:size]
        del partition[:size]


def topic_of(form, changes, chance):
    clock = itertools.count(1_700_000_000_000)
    records = [
        {"key": {"id": (after or before)["id"]}, "value": value, "timestamp": time}
        for before, after in changes
        for value, time in zip(form.values(before, after), clock, strict=False)
    ]
    return as_backlog(compacted(records, chance), chance)


def spec_for(kspec, form, pipeline):
    def avro(name, schema):
        return {"format": "avro", "schema": kspec.write(name, json.dumps(schema)).name}

    source = {"brokers": "${KAFKA_BROKERS}", "topics": "t"}
    if not form.transforms:
        source["compacted"] = True
    if form.schema:
        source["key"] = avro("key.avsc", record("Key", id="int"))
        source["value"] = avro("value.avsc", form.schema)
    else:
        source["key"] = {"format": "json", "fields": {"id": "int32"}}
        source["value"] = {"format": "json", "fields": FIELDS}
    routes = [
        ({"when": when} if when else {})
        | ({"drop": True} if table.startswith("drop") else {"table": table})
        for table, when in pipeline.routes.items()
    ]
    sink = {"dialect": "postgres", "url": "${DATABASE_URL}", "create": True, "mode": "upsert"}
    sink |= {"keys": "id", "keys_from": pipeline.keys_from}
    if pipeline.keys_from == "value" and not form.transforms:
        sink["tombstones"] = "delete"
    transforms = form.transforms + [{kind: condition} for kind, condition in pipeline.filters]
    batch = {"records": 50, "linger": "60s"}
    return kspec.spec(
        {
            "source": source,
            "routes": routes,
            "transforms": transforms,
            "sink": sink,
            "runtime": {"batch": batch},
        }
    )


@pytest.mark.parametrize("pipeline", PIPELINES)
@pytest.mark.parametrize("form", FORMS)
def test_the_target_equals_the_sources_query(kspec, db, form, pipeline):
    chance = random.Random(f"{form} {pipeline}")
    form, pipeline = FORMS[form], PIPELINES[pipeline]
    with db.connect(row_factory=dict_row) as source:
        source.execute("CREATE SCHEMA origin")
        changes = list(change_at_random(source, "origin.t", chance))
    lines = [json.dumps(each) + "\n" for each in topic_of(form, changes, chance)]
    expected = {table: sorted(db.query(query)) for table, query in pipeline.queries("origin.t")}
    assert all(expected.values()), "the history leaves a table empty"

    spec, records = spec_for(kspec, form, pipeline), kspec.write("in.jsonl", "".join(lines))
    for compiler in ("tcc", "cc"):
        kspec("run", spec, "--input", records, "--compiler", compiler)
        for table, wanted in expected.items():
            stored = db.query(f"SELECT {', '.join(COLUMNS)} FROM {table} ORDER BY id")
            assert stored == wanted, f"table {table}, under {compiler}"
            db.execute(f"DROP TABLE {table}")
