"""A made-up source database, and the records that Debezium would make of its changes."""

import json
import zlib
from dataclasses import dataclass

from tests.support.process import unique
from tests.support.protobuf import protobuf_serializer

COLUMNS = ["id", "parent", "amount"]
START = 1_700_000_000_000

SOURCE = {
    "name": "string",
    "ts_ms": "long",
    "snapshot": "string",
    "db": "string",
    "sequence": "string",
    "schema": "string",
    "table": "string",
    "txId": "long",
    "lsn": "long",
    "gtid": "string",
    "file": "string",
    "pos": "long",
    "row": "long",
}
BLOCK = {"id": "string", "total_order": "long", "data_collection_order": "long"}
COUNT = {"data_collection": "string", "event_count": "long"}


def _record(name, fields):
    return {
        "type": "record",
        "name": name,
        "fields": [
            {"name": key, "type": ["null", kind], "default": None} for key, kind in fields.items()
        ],
    }


AVRO = {
    "Envelope": _record(
        "Envelope",
        {
            "before": _record("Value", dict.fromkeys(COLUMNS, "long")),
            "after": "Value",
            "source": _record("io.debezium.Source", SOURCE),
            "transaction": _record("event.block", BLOCK),
            "op": "string",
        },
    ),
    "Boundary": _record(
        "Boundary",
        {
            "status": "string",
            "id": "string",
            "data_collections": {"type": "array", "items": _record("collection", COUNT)},
            "ts_ms": "long",
        },
    ),
}


def _fields(fields):
    return " ".join(
        f"optional {'int64' if kind == 'long' else kind} {name} = {number};"
        for number, (name, kind) in enumerate(fields.items(), 1)
    )


PROTO = {
    "Envelope": f"""syntax = "proto3"; package shop;
        message Envelope {{
          Value before = 1; Value after = 2; Source source = 3; block transaction = 4;
          string op = 5;
          message Value {{ {_fields(dict.fromkeys(COLUMNS, "long"))} }}
          message Source {{ {_fields(SOURCE)} }}
          message block {{ {_fields(BLOCK)} }}
        }}""",
    "Boundary": f"""syntax = "proto3"; package shop;
        message Boundary {{
          string status = 1; string id = 2; repeated collection data_collections = 3;
          int64 ts_ms = 4;
          message collection {{ {_fields(COUNT)} }}
        }}""",
}


@dataclass
class Record:
    topic: str
    key: int | None
    value: dict | None
    partition: int
    headers: dict | None = None


def row(id_, parent=None, amount=0):
    return {"id": id_, "parent": parent, "amount": amount}


class SourceLog:
    """Every table has COLUMNS. Methods return records, which `send` produces.

    `connector` is postgresql, mysql (with GTIDs), binlog (without) or mariadb.
    """

    def __init__(self, kafka, partitions, connector="postgresql", metadata=True):
        self.prefix = unique("shop")
        self.connector, self.metadata, self.partitions = connector, metadata, partitions
        self.boundaries = f"{self.prefix}.transaction"
        self.rows = {table: {} for table in partitions}
        self.commits = 0
        self._keyless = 0
        self._serializers = {}
        for table, count in partitions.items():
            kafka.create_topic(self.topic(table), count)
        if metadata:
            kafka.create_topic(self.boundaries)

    def topic(self, table):
        return f"{self.prefix}.public.{table}"

    def spec(self, tables=None, format_="json", **options):
        fields = {"fields": dict.fromkeys(COLUMNS, "int64")} if format_ == "json" else {}
        if self.metadata:
            options = {"transactions": self.boundaries, **options}
        return {
            "source": {
                "brokers": "${KAFKA_BROKERS}",
                "registry": "${SCHEMA_REGISTRY_URL}",
                "topics": [self.topic(table) for table in tables or self.partitions],
                "key": {"format": "json", "fields": {"id": "int64"}},
                "value": {"format": format_, **fields},
            },
            "transforms": [
                {"debezium": {"truncates": "truncate", **options}},
                {"regex_router": {"regex": r".*\.(.*)", "replacement": "$1"}},
            ],
            "sink": {"dialect": "postgres", "url": "${DATABASE_URL}", "keys": "id", "create": True},
        }

    def state(self, tables=None):
        return {
            table: sorted(tuple(each.values()) for each in self.rows[table].values())
            for table in tables or self.rows
        }

    def partition(self, table, key):
        if key is None:
            self._keyless += 1
        return (self._keyless if key is None else zlib.crc32(b"%d" % key)) % self.partitions[table]

    def _event(self, table, op, image, source, transaction=None):
        key = image and image["id"]
        value = {
            "before": image if op == "d" else None,
            "after": None if op == "d" else image,
            "source": {
                "name": self.prefix,
                "ts_ms": START + self.commits,
                "table": table,
                **source,
            },
            "transaction": transaction,
            "op": op,
        }
        return Record(self.topic(table), key, value, self.partition(table, key))

    def snapshot(self, rows, incremental=False):
        """Of (table, row) pairs."""
        records = []
        for number, (table, image) in enumerate(rows):
            self.rows[table][image["id"]] = image
            stage = "last" if number == len(rows) - 1 else "true" if number else "first"
            source = {"snapshot": "incremental" if incremental else stage, "lsn": self.commits}
            records.append(self._event(table, "r", image, source))
        return records

    def _id(self, lsn):
        return {
            "postgresql": f"{self.commits * 7919 % 100003}:{lsn}",  # Xids do not rise with commits.
            "mysql": f"3e11fa47-71ca-11e1-9e33-c80aa9429562:{self.commits}",
            "mariadb": f"0-1-{self.commits}",
            "binlog": "file={},pos={}".format(*self._binlog(0)),
        }[self.connector]

    def _binlog(self, number):
        return f"binlog.{self.commits // 10:06}", self.commits % 10 * 10**7 + 4 + number

    def _source(self, number, lsn):
        if self.connector == "postgresql":
            sequence = json.dumps([str(self.commits * 10**7), str(lsn)])
            xid = int(self._id(lsn).split(":")[0])
            return {"db": "shop", "schema": "public", "sequence": sequence, "lsn": lsn, "txId": xid}
        file, pos = self._binlog(number)
        gtid = None if self.connector == "binlog" else self._id(lsn)
        return {"db": "public", "gtid": gtid, "file": file, "pos": pos, "row": 0}

    def _boundary(self, status, lsn, counts=None):
        listed = counts and [
            {"data_collection": f"public.{table}", "event_count": count}
            for table, count in counts.items()
        ]
        value = {
            "status": status,
            "id": self._id(lsn),
            "data_collections": listed or None,
            "ts_ms": START + self.commits,
        }
        return [Record(self.boundaries, None, value, 0)] if self.metadata else []

    def commit(self, *changes):
        """Of (table, op, row) triples. A truncate has no row, and in a binlog is by itself."""
        self.commits += 1
        # Every other transaction began before the last one did.
        first = self.commits * 10**7 - self.commits % 2 * 10**7
        is_ddl = self.connector != "postgresql" and changes[0][1] == "t"
        has_id = self.metadata and (not is_ddl or self.connector == "mariadb")
        records, counts = self._boundary("BEGIN", first) if has_id else [], {}
        for number, (table, op, image) in enumerate(changes, 1):
            counts[table] = counts.get(table, 0) + 1
            lsn = first + number
            block = {
                "id": self._id(lsn),
                "total_order": number,
                "data_collection_order": counts[table],
            }
            event = self._event(
                table, op, image, self._source(number, lsn), block if has_id else None
            )
            records.append(event)
            if op == "t":
                self.rows[table].clear()
            elif op == "d":
                del self.rows[table][image["id"]]
                records.append(Record(event.topic, event.key, None, event.partition))
            else:
                self.rows[table][image["id"]] = image
        return (
            records
            if is_ddl
            else records + self._boundary("END", (self.commits + 1) * 10**7, counts)
        )

    def again(self, records):
        """As a connector sends them after a restart: one without a key goes to any partition."""
        return [
            Record(
                each.topic, None, each.value, self.partition(each.value["source"]["table"], None)
            )
            if each.key is None and each.topic != self.boundaries
            else each
            for each in records
        ]

    def _serializer(self, producer, registry, format_, name):
        if name not in self._serializers:
            self._serializers[name] = (
                producer.avro(AVRO[name])
                if format_ == "avro"
                else protobuf_serializer(registry, {f"{name}.proto": PROTO[name]}, f"shop.{name}")
            )
        return self._serializers[name]

    def send(self, producer, records, format_="json", registry=None, **placement):
        for each in records:
            name = "Boundary" if each.topic == self.boundaries else "Envelope"
            is_plain = format_ == "json" or each.value is None
            serializer = [] if is_plain else [self._serializer(producer, registry, format_, name)]
            key = None if each.key is None else {"id": each.key}
            place = {"key": key, "partition": each.partition, "headers": each.headers or {}}
            producer.send(each.topic, each.value, *serializer, **place, **placement)
        producer.flush()
