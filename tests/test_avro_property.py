"""Over random schemas and bodies, generated code decodes what avro-c does and refuses the rest."""

import base64
import datetime
import json
import math
import os
import random
import struct
from fractions import Fraction

import pytest

from tests.support.process import BUILD, run_tool
from tests.support.random_avro import Bodies, Schemas, kind_of
from tests.support.raw_bodies import decode_with_kspec

SEEDS = range(int(os.environ.get("KSPEC_SEEDS", "10")))
FIELDS = 16
BODIES = 60
EPOCH = datetime.datetime(1970, 1, 1)
NANOS_PER_TICK = {"millis": 10**6, "micros": 10**3, "nanos": 1}


def decode_with_avro_c(schema, bodies):
    lines = [json.dumps(schema), *(body.hex() for body in bodies)]
    output = run_tool([BUILD / "tests" / "avro_reference"], input="\n".join(lines) + "\n")
    return [json.loads(line) for line in output.splitlines()]


def spell_time(logical, ticks):
    if logical == "date":
        return (EPOCH + datetime.timedelta(days=ticks)).date().isoformat()
    micros = ticks * NANOS_PER_TICK[logical.rsplit("-", 1)[1]] // 1000
    moment = EPOCH + datetime.timedelta(microseconds=micros)
    text = (moment if "timestamp" in logical else moment.time()).isoformat(timespec="microseconds")
    return text.rstrip("0").rstrip(".")


def float_bits(kind, number):
    return "NaN" if math.isnan(number) else struct.pack("f" if kind == "float" else "d", number)


def leaves(schema, reference, printed):
    """avro-c's value and kspec's, both in a form in which equal values compare equal."""
    kind, logical = schema["type"], schema.get("logicalType", "")
    if logical == "decimal":
        unscaled = int.from_bytes(bytes.fromhex(reference), "big", signed=True)
        return Fraction(unscaled, 10 ** schema["scale"]), Fraction(printed.text)
    if logical.startswith("timestamp"):  # It has a Z in a column, and none within a document.
        return spell_time(logical, reference), printed.removesuffix("Z")
    if logical.startswith(("date", "time", "local")):
        return spell_time(logical, reference), printed
    if kind in ("float", "double"):
        text = printed if printed in ("NaN", "Infinity", "-Infinity") else printed.text
        return float_bits(kind, float.fromhex(reference)), float_bits(kind, float(text))
    if kind in ("int", "long"):
        return str(reference), printed.text
    if kind in ("bytes", "fixed"):
        return base64.b64encode(bytes.fromhex(reference)).decode(), printed
    if kind == "string":
        return bytes.fromhex(reference).decode(), printed
    if kind == "enum":
        return schema["symbols"][reference], printed
    return reference, printed


def compare(schema, named, reference, printed, path):
    if isinstance(schema, str):
        schema = named.get(schema, {"type": schema})
    kind = kind_of(schema)
    if kind == "union":
        compare(schema[reference[0]], named, reference[1], printed, path)
        return
    if kind == "record":
        fields = zip(schema["fields"], reference, strict=True)
        children = {field["name"]: (field["type"], value) for field, value in fields}
    elif kind == "map":
        children = {bytes.fromhex(k).decode(): (schema["values"], v) for k, v in reference}
    elif kind == "array":
        children = {index: (schema["items"], value) for index, value in enumerate(reference)}
        assert isinstance(printed, list), path
        printed = dict(enumerate(printed))
    else:
        expected, actual = leaves(schema, reference, printed)
        assert actual == expected, f"{path}: {schema}"
        return
    assert list(printed) == list(children), path
    for key, (child_schema, value) in children.items():
        compare(child_schema, named, value, printed[key], f"{path}/{key}")


def damaged(chance, body):
    return chance.choice([body[: chance.randrange(len(body))], body + b"\0"])


@pytest.mark.parametrize("compiler", ["tcc", "cc"])
@pytest.mark.parametrize("seed", SEEDS)
def test_generated_code_agrees_with_avro_c(kspec, seed, compiler):
    chance = random.Random(seed)
    schemas = Schemas(chance)
    schema = schemas.record(FIELDS)
    bodies = [Bodies(chance, schemas.named).make(schema) for _ in range(BODIES)]
    for index in range(0, BODIES, 10):
        bodies[index] = damaged(chance, bodies[index])
    references = decode_with_avro_c(schema, bodies)

    # Fields that nobody reads are skipped by other code than decodes them.
    unread = chance.sample(range(FIELDS), FIELDS // 2) if seed % 3 == 2 else []
    names = [f"f{index}" for index in unread]
    rows, skipped = decode_with_kspec(kspec, compiler, "avro", json.dumps(schema), bodies, names)

    def read(values):
        return [value for index, value in enumerate(values) if index not in unread]

    assert skipped == [offset for offset, value in enumerate(references) if value == "refused"]
    decoded = [(offset, value) for offset, value in enumerate(references) if offset not in skipped]
    assert len(decoded) == BODIES * 9 // 10
    row_schema = {"type": "record", "fields": read(schema["fields"])}
    for (offset, reference), row in zip(decoded, rows, strict=True):
        compare(row_schema, schemas.named, read(reference), row, f"offset {offset}")
