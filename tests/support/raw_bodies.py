"""Runs encoded bodies through generated code, for comparing it with another decoder."""

import json
import re

from tests.support import exact_json

FRAMINGS = {"avro": bytes([0, 0, 0, 0, 1]), "protobuf": bytes([0, 0, 0, 0, 1, 0])}


def decode_with_kspec(kspec, compiler, format_, schema, bodies, unread):
    """The rows without the `unread` fields, and the offsets of the bodies that were refused."""
    value = {"format": format_, "schema": kspec.write("value.schema", schema).name}
    spec = {
        "source": {"brokers": "${KAFKA_BROKERS}", "topics": "t", "value": value},
        "transforms": [{"replace_field": {"exclude": unread}}] if unread else [],
        "sink": {"dialect": "postgres", "url": "${DATABASE_URL}"},
        "errors": {"action": "skip"},
    }
    lines = (json.dumps({"value_hex": (FRAMINGS[format_] + body).hex()}) for body in bodies)
    flags = ["--input", "-", "--dry-run", "--compiler", compiler, "--log-level", "warn"]
    process = kspec("run", kspec.spec(spec), *flags, stdin="\n".join(lines))
    rows = [exact_json.loads(line)["row"] for line in process.stdout.split("\n") if line]
    return rows, [int(offset) for offset in re.findall(r"offset (\d+)", process.stderr)]
