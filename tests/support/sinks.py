"""Specs and input for tests of the PostgreSQL sink that need no broker."""

import json
import re

from tests.support.avro import record
from tests.support.process import unique

DEAD_LETTERS = {"action": "dead_letter", "table": "rejected"}
UNCHANGED = "__debezium_unavailable_value"
DOUBLES = ["null", {"type": "array", "items": "double"}]  # Debezium has no placeholder for these.


def envelope_schema(fields):
    """A Debezium change event."""
    row = record("Value", **fields)
    return record("Envelope", before=["null", row], after=["null", "Value"], op="string")


def write_spec(kspec, fields, *, sink=None, topics=("t",), key=None, debezium=False, **sections):
    """Avro values with `fields`, and keys with those of them that `key` names."""

    def part(schema):
        path = kspec.write(f"{unique('schema')}.avsc", json.dumps(schema))
        return {"format": "avro", "schema": path.name}

    value = envelope_schema(fields) if debezium else record("Row", **fields)
    source = {"brokers": "${KAFKA_BROKERS}", "topics": list(topics), "value": part(value)}
    if key:
        source["key"] = part(record("Key", **{name: fields[name] for name in key}))
    if debezium:
        sections["transforms"] = [{"debezium": {"truncates": "truncate"}}]
    sink = {"dialect": "postgres", "url": "${DATABASE_URL}", **(sink or {})}
    return kspec.spec({"source": source, "sink": sink, **sections})


def feed(kspec, spec, lines, **options):
    """Runs the spec over lines of input, whose topic is `t` unless they say otherwise."""
    text = "".join(json.dumps({"topic": "t", **line}) + "\n" for line in lines)
    return kspec("run", spec, "--input", "-", stdin=text, **options)


def values(rows):
    return [{"value": row} for row in rows]


def rejected(db):
    """The offsets of the dead letters, in the order that they were written."""
    return [offset for (offset,) in db.query('SELECT "offset" FROM rejected ORDER BY id')]


def unmatched(process):
    """How many updates matched no row, by the program's summary."""
    counts = re.findall(r"(\d+) unmatched", process.stderr)
    return int(counts[-1]) if counts else 0


class StatementLog:
    """Counts the statements that write to the tables of a database, from now on."""

    def __init__(self, db):
        self._server = db.server
        for setting in ("log_statement = 'all'", "log_parameter_max_length = 0"):
            db.server.execute(f"ALTER DATABASE {db.name} SET {setting}")
        self._start = len(db.server.log)

    def count(self):
        pattern = r'LOG: [^"]*(?:INSERT INTO|UPDATE|DELETE FROM|COPY) "public"\.'
        return len(re.findall(pattern, self._server.log[self._start :]))
