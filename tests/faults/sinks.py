"""For each mode: its part of the spec, how far it has got, and how it differs from the topics."""

import itertools
import json
from collections import Counter

import psycopg
import pymysql

from tests.faults.feed import LANE_SIZE, PREFIX, Record
from tests.support.kafka import observe, observer
from tests.support.verify import counts

TABLE = "numbers"


def differences(what, expected, found):
    """Returns {verdict: examples}, which is empty if the two are equal but for their order."""
    expected, found = Counter(expected), Counter(found)
    surplus = list((found - expected).elements())
    verdicts = {
        f"{what} lost": list((expected - found).elements()),
        f"{what} twice": [item for item in surplus if item in expected],
        f"{what} unexpected": [item for item in surplus if item not in expected],
    }
    return {verdict: items for verdict, items in verdicts.items() if items}


def records_of(lanes):
    return (record for record in itertools.chain(*lanes.values()) if record.key)


class Table:
    errors = {"table": "letters"}

    def __init__(self, db, group):
        self._db, self._group = db, group
        self._retired = []  # (schema, the offset of each lane at which its table ends)

    @property
    def spec(self):
        sink = {"dialect": "postgres", "url": "${DATABASE_URL}", "table": TABLE, "create": True}
        return {**sink, **self.options}

    def offsets(self, _places):
        """By topic and partition; none while the server is away."""
        query = "SELECT topic, partition, next_offset FROM kspec_offsets WHERE group_id = %s"
        try:
            return {(t, p): offset for t, p, offset in self._db.query(query, [self._group])}
        except (psycopg.OperationalError, psycopg.errors.UndefinedTable):
            return {}

    def retire(self, progress):
        """Moves the table away. `progress()` is asked while no batch can be writing to it."""
        schema = f"retired_{len(self._retired)}"
        with self._db.connect() as connection:
            connection.execute(f"CREATE SCHEMA {schema}; ALTER TABLE {TABLE} SET SCHEMA {schema}")
            self._retired.append((schema, progress()))

    def stored(self):
        return self._db.query(f"SELECT {self.columns} FROM {TABLE}")

    def audit(self, program, lanes):
        """What `verify` says otherwise than it should. The table may have been moved away and a
        topic replaced, so even a right one can lack rows, and have those of records that are gone.
        """
        good = (record for record in records_of(lanes) if not record.is_garbage)
        expected, found = Counter(map(tuple, self.rows(good))), Counter(self.stored())
        numbers = {
            "equal": expected & found,
            "missing": expected - found,
            "extra": found - expected,
        }
        wanted = {name: rows.total() for name, rows in numbers.items() if rows}
        env, code = {"DATABASE_URL": self._db.url}, int(expected != found)
        process = program.run("verify", "--format=json", env=env, expect=code)
        said = Counter(counts(json.loads(process.stdout)))
        changed = said.pop("changed", 0)
        said = dict(said + Counter(missing=changed, extra=changed))
        return {} if said == wanted else {"counts by verify": [f"{said}, and not {wanted}"]}

    def compare(self, lanes):
        ends = {lane: len(records) for lane, records in lanes.items()}
        expected, found, starts = [], [], {}
        for schema, stops in [*self._retired, ("public", ends)]:
            share = {
                lane: records[starts.get(lane, 0) : stops.get(lane, 0)]
                for lane, records in lanes.items()
            }
            good = (record for record in records_of(share) if not record.is_garbage)
            expected += [(schema, *row) for row in self.rows(good)]
            found += self._db.query(f"SELECT '{schema}', {self.columns} FROM {schema}.{TABLE}")
            starts = stops

        garbage = [tuple(record) for record in records_of(lanes) if record.is_garbage]
        letters = self._db.query('SELECT topic, partition, "offset", key, value FROM letters')
        return differences("rows", expected, found) | differences("dead letters", garbage, letters)


class Inserts(Table):
    options = {}
    columns = "id::bigint, note, size::int"

    def rows(self, records):
        return [record.fields for record in records if record.value]


class Upserts(Table):
    options = {"mode": "upsert", "keys_from": "key", "keys": ["slot"], "tombstones": "delete"}
    columns = f"slot, {Inserts.columns}"

    def rows(self, records):
        last = {record.key: record for record in records}
        return [
            (int.from_bytes(key), *record.fields) for key, record in last.items() if record.value
        ]


class MariaDbInserts(Inserts):
    options = {"dialect": "mysql"}
    columns = "id DIV 1, note, size DIV 1"

    def offsets(self, _places):
        query = "SELECT TOPIC, `PARTITION`, NEXT_OFFSET FROM KSPEC_OFFSETS WHERE GROUP_ID = %s"
        try:
            return {(t, p): offset for t, p, offset in self._db.query(query, [self._group])}
        except (pymysql.OperationalError, pymysql.ProgrammingError):
            return {}

    def compare(self, lanes):
        expected = self.rows(record for record in records_of(lanes) if not record.is_garbage)
        garbage = [tuple(record) for record in records_of(lanes) if record.is_garbage]
        letters = self._db.query("SELECT TOPIC, `PARTITION`, `OFFSET`, `KEY`, VALUE FROM letters")
        rows = differences("rows", map(tuple, expected), self.stored())
        return rows | differences("dead letters", garbage, letters)


class Topic:
    def __init__(self, kafka, group):
        self._kafka, self._observer = kafka, observer(kafka, group)
        self._output, self._letters = kafka.create_topic(partitions=2), kafka.create_topic()
        self.errors = {"topic": self._letters}
        self.spec = {
            "dialect": "kafka",
            "topic": self._output,
            "value": "avro",
            "properties": {"transaction.timeout.ms": 4000},
        }

    def offsets(self, places):
        return observe(self._observer, places)

    def compare(self, lanes):
        """Dead letters are outside the transaction, so they may repeat."""
        output = self._kafka.consume_settled(self._output)
        expected = [_content(each) for each in records_of(lanes) if not each.is_garbage]
        found = [_content(Record("", 0, 0, each.key(), each.value())) for each in output]
        garbage = {record.value for record in records_of(lanes) if record.is_garbage}
        letters = {message.value() for message in self._kafka.consume(self._letters)}
        return (
            differences("messages", expected, found)
            or _disorder(expected, found, {each.key(): each.partition() for each in output})
        ) | differences("dead letters", garbage, letters)


def _content(record):
    """Without the schema id, which is the output subject's own."""
    return record.key, record.value and record.value[PREFIX:]


def _disorder(expected, found, partition_of):
    """What goes from one lane to one partition has to keep its order."""

    def route(message):
        return int.from_bytes(message[0]) // LANE_SIZE, partition_of[message[0]]

    pairs = zip(sorted(expected, key=route), sorted(found, key=route), strict=True)
    misplaced = [got for wanted, got in pairs if wanted != got]
    return {"messages out of order": misplaced} if misplaced else {}
