"""Kafka Connect's side: runs Reference.java, and reads its envelopes as rows."""

import base64
import json
import subprocess
from dataclasses import asdict
from datetime import datetime, timedelta
from decimal import Decimal
from pathlib import Path

from tests.conformance.model import DROPPED, FAILS, LOGICAL, TOMBSTONE, Written
from tests.support.kafka import JVM, jars
from tests.support.process import tethered

HERE = Path(__file__).parent
EPOCH = datetime(1970, 1, 1)
WHOLE_VALUE = "record_value"

# What Connect's JDBC sink creates, as `kspec plan` spells it. That sink has none for the last two.
SQL_TYPES = {
    "boolean": "boolean",
    "int8": "smallint",
    "int16": "smallint",
    "int32": "integer",
    "int64": "bigint",
    "float": "real",
    "double": "double precision",
    "string": "text",
    "bytes": "bytea",
    LOGICAL + "Decimal": "numeric",
    LOGICAL + "Date": "date",
    LOGICAL + "Time": "time without time zone",
    LOGICAL + "Timestamp": "timestamp without time zone",
    "struct": "jsonb",
    "map": "jsonb",
}


def _kind(schema):
    name = schema.get("name", "")
    return name if name.startswith(LOGICAL) else schema["type"]


def _instant(millis):
    text = (EPOCH + timedelta(milliseconds=millis)).isoformat(timespec="milliseconds")
    return text.rstrip("0").removesuffix(".")


def _plain(schema, payload):
    """The value as a dry run prints it."""
    if payload is None:
        return None
    match _kind(schema).removeprefix(LOGICAL):
        case "struct":
            return {of["field"]: _plain(of, payload[of["field"]]) for of in schema["fields"]}
        case "array":
            return [_plain(schema["items"], item) for item in payload]
        case "Decimal":
            unscaled = int.from_bytes(base64.b64decode(payload), signed=True)
            return Decimal(f"{unscaled}e{-int(schema['parameters']['scale'])}")
        case "Date":
            return (EPOCH + timedelta(days=payload)).date().isoformat()
        case "Time":
            return _instant(payload).partition("T")[2]
        case "Timestamp":
            return _instant(payload)
    return payload


def _read(text):
    envelope = json.loads(text, parse_float=Decimal)
    return envelope["schema"], _plain(envelope["schema"], envelope["payload"])


def _sql_type(schema):
    if schema["type"] != "array":
        return SQL_TYPES[_kind(schema)]
    item = _sql_type(schema["items"])
    return item if item == "jsonb" else f"{item}[]"


def _columns(schema):
    fields = schema.get("fields", [{**schema, "field": WHOLE_VALUE}])
    return [(of["field"], _sql_type(of), not of["optional"]) for of in fields]


class Connect:
    def __enter__(self):
        # Where Connect depends on the JVM's locale and zone, kspec behaves as this one does.
        place = ["-Duser.language=en", "-Duser.country=US", "-Duser.timezone=UTC"]
        classes = f"{jars(HERE / 'pom.xml')}/*"
        command = tethered(["java", *JVM, *place, "-cp", classes, HERE / "Reference.java"])
        self._java = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        return self

    def __exit__(self, *_):
        self._java.communicate()

    def run(self, chain, record):
        """The outcome, and the columns as (name, SQL type, required) when a row is written."""
        question = {"chain": [asdict(step) for step in chain], "record": asdict(record)}
        self._java.stdin.write(json.dumps(question).encode() + b"\n")
        self._java.stdin.flush()
        answer = json.loads(self._java.stdout.readline())
        if "topic" not in answer:
            print(answer)
            return (FAILS if "failure" in answer else DROPPED), None
        if answer["value"] is None:
            return TOMBSTONE, None
        schema, value = _read(answer["value"])
        row = value if schema and schema["type"] == "struct" else {WHOLE_VALUE: value}
        key = answer["key"] and _read(answer["key"])[1]
        headers = {name: text for name, text in answer["headers"].items() if text is not None}
        return Written(row, answer["topic"], key, headers), _columns(schema)
