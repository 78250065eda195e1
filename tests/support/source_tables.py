"""Made-up change events of source tables whose columns change, in connect_json or in Avro."""

import base64
import json
from decimal import Decimal

DECIMAL = "org.apache.kafka.connect.data.Decimal"
AVRO = {"int16": "int", "int32": "int", "int64": "long"}


def column(name, kind, logical=None, *, optional=True, **more):
    """A field of a Connect schema. `logical` is a name under io.debezium."""
    named = {"name": f"io.debezium.{logical}"} if logical else {}
    return {"field": name, "type": kind, "optional": optional, **named, **more}


def decimal(name, precision, scale, **more):
    parameters = {"scale": str(scale), "connect.decimal.precision": str(precision)}
    return {**column(name, "bytes", parameters=parameters, **more), "name": DECIMAL}


def unscaled(number):
    """The bytes of a Decimal, at the scale that it is written with."""
    number = Decimal(number)
    digits = int(number.scaleb(-number.as_tuple().exponent))
    return digits.to_bytes(digits.bit_length() // 8 + 1, "big", signed=True)


def _to_json(value):
    return base64.b64encode(value).decode()


class Table:
    """One version of a source table. `key` names its primary key's columns, if it has one."""

    def __init__(self, name, *columns, key=("id",), connector="postgresql"):
        self.name, self.columns, self.key, self.connector = name, columns, key, connector

    def altered(self, *columns, key=None):
        return Table(self.name, *columns, key=key or self.key, connector=self.connector)

    def plus(self, *columns):
        return self.altered(*self.columns, *columns)

    def _struct(self, suffix, fields, **more):
        return {"type": "struct", "name": f"{self.name}.{suffix}", "fields": list(fields), **more}

    @property
    def key_schema(self):
        return self._struct("Key", (c for c in self.columns if c["field"] in self.key))

    @property
    def schema(self):
        rows = [
            self._struct("Value", self.columns, field=field, optional=True)
            for field in ("before", "after")
        ]
        fields = [column("lsn", "int64")]
        source = column("source", "struct", f"connector.{self.connector}.Source", fields=fields)
        return self._struct("Envelope", [*rows, source, column("op", "string", optional=False)])

    def parts(self, op, before=None, after=None, lsn=None):
        """The key and the value of an event, without schemas."""
        row = after or before
        key = {name: row[name] for name in self.key} if self.key and row else None
        return key, {"before": before, "after": after, "source": {"lsn": lsn}, "op": op}

    def line(self, *event, **more):
        """An event as a line of `--input`."""
        key, value = self.parts(*event, **more)
        key = key and {"schema": self.key_schema, "payload": key}
        record = {
            "topic": self.name,
            "key": key,
            "value": {"schema": self.schema, "payload": value},
        }
        return json.dumps(record, default=_to_json)

    def insert(self, **row):
        return self.line("c", None, row)

    def send_avro(self, producer, *event):
        key, value = self.parts(*event)
        keys = {"key": key, "key_serializer": producer.avro(avro(self.key_schema))} if key else {}
        producer.send(self.name, value, producer.avro(avro(self.schema)), partition=0, **keys)
        producer.flush()


def avro(schema, defined=None):
    """A Connect schema as the Avro converter writes it."""
    defined = set() if defined is None else defined
    if schema["type"] != "struct":
        names = {"name": "connect.name", "parameters": "connect.parameters"}
        more = {names[key]: schema[key] for key in names if key in schema}
        return {"type": AVRO.get(schema["type"], schema["type"]), **more}
    if schema["name"] in defined:
        return schema["name"]
    defined.add(schema["name"])
    fields = [_avro_field(field, defined) for field in schema["fields"]]
    return {"type": "record", "name": schema["name"], "fields": fields}


def _avro_field(field, defined):
    kind, default = avro(field, defined), field.get("default")
    if isinstance(default, bytes):
        default = default.decode("latin-1")
    if field["optional"]:
        kind = ["null", kind] if default is None else [kind, "null"]
    elif default is None:
        return {"name": field["field"], "type": kind}
    return {"name": field["field"], "type": kind, "default": default}


def spec(topics, form="connect_json", debezium=None, value=None, **sink):
    """Copies each topic to a table of its name."""
    return {
        "source": {
            "brokers": "${KAFKA_BROKERS:-localhost:1}",
            **({"registry": "${SCHEMA_REGISTRY_URL}"} if form == "avro" else {}),
            "topics": topics,
            "key": form,
            "value": {"format": form, **(value or {})},
        },
        "transforms": [{"debezium": debezium or {}}],
        "sink": {
            "dialect": "postgres",
            "url": "${DATABASE_URL}",
            "keys_from": "key",
            "create": True,
            "evolve": "widen",
            **sink,
        },
    }
