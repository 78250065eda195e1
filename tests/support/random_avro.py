"""Random Avro schemas, and random bodies for them in every encoding that the format allows."""

import math
import struct
import uuid

PRIMITIVES = ["boolean", "int", "long", "float", "double", "string", "bytes"]
DAYS = (-719_162, 2_932_896)  # The years 1 to 9999.
SECONDS = (DAYS[0] * 86_400, DAYS[1] * 86_400)
# The underlying type, the range of its values, and a factor that they all have.
LOGICAL = {
    "date": ("int", DAYS, 1),
    "time-millis": ("int", (0, 86_400 * 10**3 - 1), 1),
    "time-micros": ("long", (0, 86_400 * 10**6 - 1), 1),
    "timestamp-millis": ("long", (SECONDS[0] * 10**3, SECONDS[1] * 10**3), 1),
    "timestamp-micros": ("long", (SECONDS[0] * 10**6, SECONDS[1] * 10**6), 1),
    "timestamp-nanos": ("long", (-9 * 10**15, 9 * 10**15), 1000),  # PostgreSQL has microseconds.
    "local-timestamp-millis": ("long", (SECONDS[0] * 10**3, SECONDS[1] * 10**3), 1),
    "local-timestamp-micros": ("long", (SECONDS[0] * 10**6, SECONDS[1] * 10**6), 1),
}
FLOATS = [0.0, -0.0, 1.0, 0.1, 1e-40, 1e21, 16_777_216.0, math.inf, -math.inf, math.nan]
LETTERS = "abcXYZ 019\"\\/{},'\n\t\x01\x7féß€中😀"
MAX_DEPTH = 3


def kind_of(schema):
    if isinstance(schema, list):
        return "union"
    return schema if isinstance(schema, str) else schema["type"]


def varint(number):
    rest = (number << 1) ^ (number >> 63)
    encoded = bytearray()
    while rest > 0x7F:
        encoded.append(rest & 0x7F | 0x80)
        rest >>= 7
    return bytes([*encoded, rest])


def sized(content):
    return varint(len(content)) + content


class Schemas:
    """Makes schemas; `named` holds the named types among them."""

    def __init__(self, chance):
        self.chance = chance
        self.named = {}
        self._finished = []

    def record(self, field_count, depth=0):
        record = self._name({"type": "record", "fields": []})
        for index in range(field_count):
            record["fields"].append({"name": f"f{index}", "type": self._any(depth + 1)})
        if depth > 0 and self.chance.random() < 0.3:
            name = record["name"]
            ways = [["null", name], {"type": "array", "items": name}]
            ways.append({"type": "map", "values": name})
            record["fields"].append({"name": "again", "type": self.chance.choice(ways)})
        return self._finish(record)

    def _name(self, schema):
        schema["name"] = f"T{len(self.named)}"
        self.named[schema["name"]] = schema
        return schema

    def _finish(self, schema):
        self._finished.append(schema["name"])
        return schema

    def _any(self, depth):
        if self.chance.random() < 0.3:
            return self._union(depth)
        return self._single(depth)

    def _single(self, depth):
        chance = self.chance
        makers = [self._primitive, self._primitive, self._logical, self._enum_or_fixed]
        if self._finished and chance.random() < 0.4:
            makers.append(lambda: chance.choice(self._finished))
        if depth <= MAX_DEPTH:
            makers.append(lambda: {"type": "array", "items": self._any(depth + 1)})
            makers.append(lambda: {"type": "map", "values": self._any(depth + 1)})
            # No record is empty, because avro-c cannot hold an array of those.
            makers.append(lambda: self.record(chance.randint(1, 4), depth))
        return chance.choice(makers)()

    def _primitive(self):
        name = self.chance.choice(PRIMITIVES)
        return name if self.chance.random() < 0.8 else {"type": name}

    def _logical(self):
        name = self.chance.choice([*LOGICAL, "uuid", "decimal", "decimal", "decimal"])
        if name in LOGICAL:
            return {"type": LOGICAL[name][0], "logicalType": name}
        if name == "uuid":
            return {"type": "string", "logicalType": name}
        precision = self.chance.choice([1, 4, 9, 18, 19, 38, 60])
        scale = self.chance.randint(0, precision)
        decimal = {"type": "bytes", "logicalType": name, "precision": precision, "scale": scale}
        if self.chance.random() < 0.5:
            return decimal
        return self._finish(self._name({**decimal, "type": "fixed", "size": precision // 2 + 1}))

    def _enum_or_fixed(self):
        symbols = [f"S{index}" for index in range(self.chance.choice([1, 3, 70]))]
        enum = {"type": "enum", "symbols": symbols}
        fixed = {"type": "fixed", "size": self.chance.choice([1, 5, 16, 40])}
        return self._finish(self._name(self.chance.choice([enum, fixed])))

    def _union(self, depth):
        branches = {}
        for _ in range(self.chance.choice([1, 1, 1, 2, 4])):
            finished = list(self._finished)
            branch = self._single(depth)
            key = branch.get("name", branch["type"]) if isinstance(branch, dict) else branch
            if key in branches:
                self._finished = finished  # Nothing may refer to what it defined.
            else:
                branches[key] = branch
        union = list(branches.values())
        if self.chance.random() < 0.8:
            union.insert(self.chance.randint(0, len(union)), "null")
        return union


class Bodies:
    """Makes valid bodies, which PostgreSQL can hold."""

    def __init__(self, chance, named):
        self.chance, self.named = chance, named

    def make(self, schema, depth=0):
        if isinstance(schema, str):
            schema = self.named.get(schema, {"type": schema})
        logical = isinstance(schema, dict) and schema.get("logicalType")
        if logical in LOGICAL:
            _, (low, high), factor = LOGICAL[logical]
            return varint(self._integer(low, high) * factor)
        return getattr(self, f"_{logical or kind_of(schema)}")(schema, depth + 1)

    def _integer(self, low, high):
        """Every length of varint is as likely as any other, and the ends turn up often."""
        magnitude = self.chance.getrandbits(self.chance.randint(1, high.bit_length() + 1))
        return max(low, min(high, self.chance.choice([magnitude, -magnitude - 1])))

    def _text(self):
        length = self.chance.choice([0, 1, 7, 15, 16, 17, 31, 32, 33, 64, 130])
        letters = self.chance.choice([LETTERS, LETTERS[:10]])
        return "".join(self.chance.choices(letters, k=length))

    def _null(self, _schema, _depth):
        return b""

    def _boolean(self, _schema, _depth):
        return bytes([self.chance.randint(0, 1)])

    def _int(self, _schema, _depth):
        return varint(self._integer(-(2**31), 2**31 - 1))

    def _long(self, _schema, _depth):
        return varint(self._integer(-(2**63), 2**63 - 1))

    def _real(self, layout):
        if self.chance.random() < 0.4:
            return struct.pack(layout, self.chance.choice(FLOATS))
        return self.chance.randbytes(struct.calcsize(layout))

    def _float(self, _schema, _depth):
        return self._real("<f")

    def _double(self, _schema, _depth):
        return self._real("<d")

    def _string(self, _schema, _depth):
        return sized(self._text().encode())

    def _bytes(self, _schema, _depth):
        return sized(self.chance.randbytes(self.chance.choice([0, 1, 2, 3, 20, 70])))

    def _fixed(self, schema, _depth):
        return self.chance.randbytes(schema["size"])

    def _enum(self, schema, _depth):
        return varint(self.chance.randrange(len(schema["symbols"])))

    def _uuid(self, _schema, _depth):
        return sized(str(uuid.UUID(int=self.chance.getrandbits(128))).encode())

    def _decimal(self, schema, _depth):
        largest = 10 ** schema["precision"] - 1
        unscaled = self._integer(-largest, largest)
        if "size" in schema:
            return unscaled.to_bytes(schema["size"], "big", signed=True)
        size = unscaled.bit_length() // 8 + self.chance.choice([1, 1, 1, 3])
        return sized(unscaled.to_bytes(size, "big", signed=True))

    def _record(self, schema, depth):
        return b"".join(self.make(field["type"], depth) for field in schema["fields"])

    def _union(self, schema, depth):
        ending = depth > 2 * MAX_DEPTH and "null" in schema
        index = schema.index("null") if ending else self.chance.randrange(len(schema))
        return varint(index) + self.make(schema[index], depth)

    def _item_count(self, depth):
        return 0 if depth > 2 * MAX_DEPTH else self.chance.choice([0, 1, 2, 5])

    def _array(self, schema, depth):
        count = self._item_count(depth)
        return self._blocks([self.make(schema["items"], depth) for _ in range(count)])

    def _map(self, schema, depth):
        keys = dict.fromkeys(self._text() for _ in range(self._item_count(depth)))
        values = schema["values"]
        return self._blocks([sized(key.encode()) + self.make(values, depth) for key in keys])

    def _blocks(self, items):
        """Any number of blocks; a negative count is followed by the block's size in bytes."""
        encoded = b""
        while items:
            count = self.chance.randint(1, len(items))
            block, items = b"".join(items[:count]), items[count:]
            with_size = self.chance.random() < 0.5
            encoded += varint(-count) + sized(block) if with_size else varint(count) + block
        return encoded + varint(0)
