"""Over random schemas and bodies, generated code decodes what Google's library does."""

import base64
import json
import math
import os
import random
import struct

import pytest
from google.protobuf.descriptor import FieldDescriptor as Field
from google.protobuf.message import DecodeError

from tests.support import exact_json
from tests.support.protobuf import message_class
from tests.support.random_protobuf import random_body, random_file
from tests.support.raw_bodies import decode_with_kspec

SEEDS = range(int(os.environ.get("KSPEC_SEEDS", "6")))
FIELDS = 16
BODIES = 40
FLOATS = {Field.TYPE_FLOAT: "f", Field.TYPE_DOUBLE: "d"}


def float_bits(field, number):
    return "NaN" if math.isnan(number) else struct.pack(FLOATS[field.type], number)


def compare_value(field, reference, printed, path):
    if field.message_type:
        compare_fields(field.message_type.fields, reference, printed, path)
    elif field.type in FLOATS:
        number = float(printed if isinstance(printed, str) else printed.text)
        assert float_bits(field, number) == float_bits(field, reference), path
    elif field.enum_type:
        symbol = field.enum_type.values_by_number.get(reference)
        assert printed == (symbol.name if symbol else str(reference)), path
    elif field.type == Field.TYPE_BYTES:
        assert printed == base64.b64encode(reference).decode(), path
    elif field.type in (Field.TYPE_BOOL, Field.TYPE_STRING):
        assert printed == reference, path
    else:
        assert printed == exact_json.Number(str(reference)), path


def compare_field(field, message, printed, path):
    reference = getattr(message, field.name)
    if field.message_type and field.message_type.GetOptions().map_entry:
        keys = {key if isinstance(key, str) else json.dumps(key): key for key in reference}
        assert set(printed) == set(keys), path
        value = field.message_type.fields_by_name["value"]
        for text, key in keys.items():
            compare_value(value, reference[key], printed[text], f"{path}/{text}")
    elif field.is_repeated:
        for index, pair in enumerate(zip(reference, printed, strict=True)):
            compare_value(field, *pair, f"{path}/{index}")
    elif field.has_presence and not field.has_default_value and not message.HasField(field.name):
        assert printed is None, path
    else:
        compare_value(field, reference, printed, path)


def compare_fields(fields, message, printed, path):
    assert list(printed) == [field.name for field in fields], path
    for field in fields:
        compare_field(field, message, printed[field.name], f"{path}/{field.name}")


def decode_with_google(message, body):
    try:
        return message.FromString(body)
    except DecodeError:
        return None


@pytest.mark.parametrize("compiler", ["tcc", "cc"])
@pytest.mark.parametrize("seed", SEEDS)
def test_generated_code_agrees_with_googles_library(kspec, seed, compiler):
    chance = random.Random(seed)
    text = random_file(chance, "proto2" if seed % 2 else "proto3", FIELDS)
    message = message_class({"value.proto": text}, "random.M0")
    bodies = [random_body(chance, message.DESCRIPTOR) for _ in range(BODIES)]
    for index in range(0, BODIES, 5):
        bodies[index] = bodies[index][: chance.randrange(len(bodies[index]) + 1)]
    references = [decode_with_google(message, body) for body in bodies]

    # A member of a oneof that nobody reads still displaces the others.
    fields = list(message.DESCRIPTOR.fields)
    unread = chance.sample(fields, FIELDS // 2) if seed % 3 == 2 else []
    names = [field.name for field in unread]
    rows, skipped = decode_with_kspec(kspec, compiler, "protobuf", text, bodies, names)

    assert skipped == [offset for offset, value in enumerate(references) if value is None]
    decoded = [(offset, value) for offset, value in enumerate(references) if value is not None]
    assert len(decoded) >= BODIES * 4 // 5
    read = [field for field in fields if field not in unread]
    for (offset, reference), row in zip(decoded, rows, strict=True):
        compare_fields(read, reference, row, f"offset {offset}")
