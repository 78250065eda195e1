"""Schemas, specs and records of any size, to test and measure docs/reference/limits.md."""

import json
from dataclasses import dataclass, field

POSTGRES = {"dialect": "postgres", "url": "${DATABASE_URL}", "create": True}
KAFKA_JSON = {"dialect": "kafka", "topic": "out", "value": "json"}
KAFKA_AVRO = {**KAFKA_JSON, "value": "avro", "registry": "${SCHEMA_REGISTRY_URL}"}
FRAMING = {"avro": bytes(5), "json_schema": bytes(5), "protobuf": bytes(6)}


@dataclass
class Load:
    """A dry run of `copies` of one record, or of none. A schema is text, or data for JSON."""

    format: str
    schema: object = None
    body: bytes | None = None
    copies: int = 1
    sql: list = field(default_factory=list)
    sink: dict = field(default_factory=lambda: POSTGRES)
    more_yaml: str = ""

    def arguments(self, kspec):
        """Writes the files, and returns the arguments of `kspec`."""
        value = {"format": self.format}
        if self.schema is not None:
            text = self.schema if isinstance(self.schema, str) else json.dumps(self.schema)
            (kspec.folder / "schema").write_text(text)
            value["schema"] = "schema"
        sections = {
            "source": {"brokers": "${KAFKA_BROKERS}", "topics": "t", "value": value},
            "transforms": [{"sql": query} for query in self.sql],
            "sink": self.sink,
        }
        text = "".join(f"{name}: {json.dumps(section)}\n" for name, section in sections.items())
        (kspec.folder / "spec.yaml").write_text(text + self.more_yaml)

        framed = FRAMING.get(self.format, b"") + (self.body or b"")
        line = "" if self.body is None else f'{{"value_hex": "{framed.hex()}"}}\n'
        (kspec.folder / "input.jsonl").write_text(line * self.copies)
        return ["run", "spec.yaml", "--input", "input.jsonl", "--dry-run", "--log-level", "warn"]


def varint(number):
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + varint(number >> 7)


def long(number):
    """Avro's, of one that is not negative."""
    return varint(2 * number)


def items(count, item=b""):
    return long(count) + item * count + long(0)


def record(name, /, **fields):
    return {
        "type": "record",
        "name": name,
        "fields": [{"name": field, "type": type_} for field, type_ in fields.items()],
    }


def array(of):
    return {"type": "array", "items": of}


def names(count, stem="f"):
    return [f"{stem}{number}" for number in range(count)]


def wide_avro(count, stem="f"):
    return record("Wide", **dict.fromkeys(names(count, stem), ["null", "string"]))


def wide_proto(count):
    """Its first message has one field, a repeated one of that many."""
    fields = "".join(f"string {name} = {20000 + n};\n" for n, name in enumerate(names(count)))
    return f'syntax = "proto3"; message Top {{ repeated Wide all = 1; }} message Wide {{{fields}}}'


def wide_json(count):
    return {"properties": dict.fromkeys(names(count), {"type": "string"})}


def wide_connect(count):
    fields = [{"field": name, "type": "string", "optional": True} for name in names(count)]
    return {"type": "struct", "fields": fields}


def doubling_avro(levels, leaf="long", stem=""):
    """Each level holds the one below it twice."""
    schema = name = leaf
    for level in range(levels):
        schema = record(f"Level{level}", **{f"a{stem}": schema, f"b{stem}": name})
        name = schema["name"]
    return schema


def doubling_json(levels):
    below = [{"$ref": f"#/$defs/{level + 1}"} for level in range(levels)]
    defs = {str(n): {"properties": {"a": ref, "b": ref}} for n, ref in enumerate(below)}
    return {"$ref": "#/$defs/0", "$defs": {**defs, str(levels): {"type": "integer"}}}


def computed(expression, *texts, copies=1):
    """An expression of the strings f0, f1 and so on."""
    body = json.dumps(dict(zip(names(len(texts)), texts, strict=True))).encode()
    return Load("json", wide_json(len(texts)), body, copies, [f"SELECT {expression} AS x"])
