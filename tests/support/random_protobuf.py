"""Random .proto files, and bodies for them in every encoding that Protobuf allows."""

import struct

from google.protobuf.descriptor import FieldDescriptor as Field

INTEGERS = ["int32", "int64", "uint32", "uint64", "sint32", "sint64"]
INTEGERS += ["fixed32", "fixed64", "sfixed32", "sfixed64"]
KEYS = [*INTEGERS, "bool", "string"]
SCALARS = [*KEYS, "float", "double", "bytes", "Colour"]
DEFAULTS = {"bool": "true", "string": r'"a\tb\303\251"', "bytes": r'"\0\xff"', "Colour": "BLUE"}
DEFAULTS |= {"float": "-inf", "double": "1.5e-3", "sint32": "-0x10", "uint64": str(2**64 - 1)}
TEXTS = ["", "a", "é€😀", '"\\\n', "x" * 200]
MESSAGES = 4
VARINT, FIXED64, SIZED, GROUP, GROUP_END, FIXED32 = range(6)


def random_file(chance, syntax, field_count):
    """Its first message, M0, has that many fields or oneofs, named from f0 on."""
    numbers = iter(chance.sample([*range(1, 300), 2**14 + 5000, 2**29 - 1], 250))

    def any_type():
        return chance.choice(SCALARS) if chance.random() < 0.7 else f"M{chance.randrange(MESSAGES)}"

    def field(name):
        kind, type_ = chance.random(), any_type()
        if kind < 0.12:
            return f"map<{chance.choice(KEYS)}, {type_}> {name} = {next(numbers)};"
        if kind < 0.24:
            members = (f"{any_type()} {name}_{letter} = {next(numbers)};" for letter in "abc")
            return f"oneof {name} {{ {' '.join(members)} }}"
        label = chance.choice(["repeated", "optional", "optional" if syntax == "proto2" else ""])
        if syntax == "proto2" and kind < 0.34:
            return f"{label} group {name.upper()} = {next(numbers)} {{ {field('inner')} }}"
        has_default = syntax == "proto2" and label == "optional" and type_ in DEFAULTS
        default = f" [default = {DEFAULTS[type_]}]" if has_default and kind < 0.7 else ""
        return f"{label} {type_} {name} = {next(numbers)}{default};"

    lines = [f'syntax = "{syntax}";', "package random;"]
    for index in range(MESSAGES):
        fields = [field(f"f{number}") for number in range(4 if index else field_count)]
        lines += [f"message M{index} {{", *fields, "}"]
    return "\n".join([*lines, "enum Colour { RED = 0; GREEN = 1; BLUE = 70000; BLACK = -2; }"])


def varint(number):
    number %= 2**64
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + varint(number >> 7)


def tagged(number, wire, payload):
    if wire == SIZED:
        payload = varint(len(payload)) + payload
    if wire == GROUP:
        payload += varint(number << 3 | GROUP_END)
    return varint(number << 3 | wire) + payload


def _integer(chance, bits, signed):
    least = -(2 ** (bits - 1)) if signed else 0
    small = chance.getrandbits(chance.randrange(1, bits)) * chance.choice([1, -1 if signed else 1])
    return chance.choice([0, least, least + 2**bits - 1, small, small, small])


def _scalar(chance, field):
    """A wire type and a payload."""
    if field.enum_type:
        known = [value.number for value in field.enum_type.values]
        return VARINT, varint(chance.choice(known if field.enum_type.is_closed else [*known, 9]))
    if field.type == Field.TYPE_BOOL:
        return VARINT, varint(chance.choice([0, 1, 2]))
    if field.type == Field.TYPE_STRING:
        return SIZED, chance.choice(TEXTS).encode()
    if field.type == Field.TYPE_BYTES:
        return SIZED, chance.randbytes(chance.randrange(5))
    if field.type in (Field.TYPE_FLOAT, Field.TYPE_FIXED32, Field.TYPE_SFIXED32):
        return FIXED32, chance.choice([chance.randbytes(4), struct.pack("<f", -0.0)])
    if field.type in (Field.TYPE_DOUBLE, Field.TYPE_FIXED64, Field.TYPE_SFIXED64):
        return FIXED64, chance.choice([chance.randbytes(8), struct.pack("<d", float("inf"))])
    bits = 32 if field.cpp_type in (Field.CPPTYPE_INT32, Field.CPPTYPE_UINT32) else 64
    return VARINT, varint(
        _integer(chance, bits, field.type in (Field.TYPE_INT32, Field.TYPE_INT64))
    )


def _occurrence(chance, field, depth):
    if field.message_type:
        wire = GROUP if field.type == Field.TYPE_GROUP else SIZED
        return tagged(field.number, wire, random_body(chance, field.message_type, depth + 1))
    wire, payload = _scalar(chance, field)
    if field.is_repeated and wire != SIZED and chance.random() < 0.5:
        packed = (_scalar(chance, field)[1] for _ in range(chance.randrange(4)))
        return tagged(field.number, SIZED, b"".join(packed))
    return tagged(field.number, wire, payload)


def _unknown(chance):
    inner = tagged(1, GROUP, tagged(2, VARINT, b"\1"))
    payloads = {
        VARINT: varint(-1),
        FIXED64: bytes(8),
        SIZED: b"\xff",
        GROUP: inner,
        FIXED32: bytes(4),
    }
    return tagged(chance.randrange(400, 500), *chance.choice(list(payloads.items())))


def random_body(chance, descriptor, depth=0):
    """Fields come in any order and any number of times, so some win, and some merge."""
    parts = [
        _occurrence(chance, field, depth)
        for field in descriptor.fields
        if depth < 2 or not field.message_type
        for _ in range(chance.choice([0, 0, 1, 1, 1, 2, 3]))
    ]
    # Google's library takes a map's entry with an unknown field for an unknown field itself.
    if chance.random() < 0.3 and not descriptor.GetOptions().map_entry:
        parts.append(_unknown(chance))
    chance.shuffle(parts)
    return b"".join(parts)
