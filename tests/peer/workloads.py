"""Each workload's table, and the same job in kspec's words and in Connect's."""

import io
import itertools
import struct
from collections.abc import Callable
from dataclasses import dataclass, replace

import fastavro
import yaml

from tests.peer import records
from tests.peer.rig import PARENTS, TABLE
from tests.support import specs

SMT = "org.apache.kafka.connect.transforms"
INSERT_SPEEDUP, KEYED_SPEEDUP = 4, 3  # Over the tuned peer.


@dataclass(frozen=True)
class Workload:
    name: str
    title: str
    count: int
    default_count: int  # The default peer is slow, so it gets only the stream's start, or nothing.
    stream: Callable
    schemas: dict  # Of the key and the value, where they are Avro.
    ddl: str
    spec: dict
    connector: dict
    milliseconds: float = 0  # Of a round trip to the database.
    foreign_key: bool = False  # The peer then cannot batch, so the tuned one is slow too.
    own_speedup: float | None = None

    @property
    def keyed(self):
        return self.connector.get("insert.mode") == "upsert"

    @property
    def has_unique_rows(self):
        return self.keyed or self.foreign_key

    @property
    def speedup(self):
        return self.own_speedup or (KEYED_SPEEDUP if self.has_unique_rows else INSERT_SPEEDUP)

    def scaled(self, factor):
        counts = {name: round(getattr(self, name) * factor) for name in ("count", "default_count")}
        return replace(self, **counts)

    def serialise(self, registry, count):
        key, value = (_encoder(registry, self.schemas.get(part)) for part in ("key", "value"))
        return [(partition, key(k), value(v)) for partition, k, v in self.stream(count)]

    def messages(self, registry):
        most = self.count if self.has_unique_rows else records.DISTINCT_INSERTS
        repeated = itertools.cycle(self.serialise(registry, min(self.count, most)))
        return backlog(repeated, self.count)


def backlog(messages, count):
    """The first `count` messages, less any tombstones at the end of a partition.

    The peer commits no offset for a record that it filters out, so it would seem never to finish.
    """
    taken = list(itertools.islice(messages, count))
    last = {partition: place for place, (partition, _, value) in enumerate(taken) if value}
    return [message for place, message in enumerate(taken) if place <= last.get(message[0], -1)]


def _encoder(registry, schema):
    if not schema:
        return lambda text: text and text.encode()
    frame = struct.pack("!bi", 0, registry.register(schema["name"], schema))
    parsed = fastavro.parse_schema(schema)

    def encode(value):
        if value is None:
            return None
        body = io.BytesIO()
        fastavro.schemaless_writer(body, parsed, value)
        return frame + body.getvalue()

    return encode


def _avro_spec(transforms=(), key="bytes", **sink):
    return {
        "source": {
            "brokers": "${KAFKA_BROKERS}",
            "registry": "${SCHEMA_REGISTRY_URL}",
            "topics": "${TOPIC}",
            "key": key,
            "value": "avro",
        },
        "transforms": list(transforms),
        "sink": {"dialect": "postgres", "url": "${DATABASE_URL}", "table": TABLE, **sink},
    }


def _event_store_spec():
    spec = yaml.safe_load(specs.spec("json-event-store").read_text())
    spec["source"]["topics"] = "${TOPIC}"
    spec["sink"]["table"] = TABLE
    return spec


UPSERT = {"insert.mode": "upsert", "primary.key.mode": "record_key", "delete.enabled": "true"}

NARROW = Workload(
    name="narrow",
    title="Narrow inserts",
    count=250_000,
    default_count=50_000,
    stream=records.narrow,
    schemas={"value": records.TRANSACTION},
    # The time stays a number: with UNNEST, the peer would drop its milliseconds.
    ddl=f"""CREATE TABLE {TABLE} (
        txn_ts bigint, item text, cost float8, card_type text, cust_id text, name text, email text,
        location_city text, location_planet text)""",
    spec=_avro_spec([{"flatten": {"delimiter": "_"}}], identifiers="lower"),
    connector={
        "transforms": "flatten",
        "transforms.flatten.type": f"{SMT}.Flatten$Value",
        "transforms.flatten.delimiter": "_",
    },
)

LARGE = replace(
    NARROW,
    name="large",
    title="Narrow inserts, ten times",
    count=10 * NARROW.count,
    default_count=0,
)

UPSERTS = Workload(
    name="upserts",
    title="Skewed upserts with deletes",
    count=200_000,
    default_count=10_000,
    stream=records.accounts,
    schemas={"key": records.KEY, "value": records.ACCOUNT},
    ddl=f"""CREATE TABLE {TABLE} (
        id bigint PRIMARY KEY, version bigint NOT NULL, name text, city text, balance float8,
        active boolean)""",
    spec=_avro_spec(key="avro", mode="upsert", keys_from="key", tombstones="delete"),
    connector=UPSERT,
)

DISTANT = replace(UPSERTS, name="distant", title="Skewed upserts, 2 ms away", milliseconds=2)

DEBEZIUM = Workload(
    name="debezium",
    title="A Debezium stream",
    count=150_000,
    default_count=10_000,
    stream=records.changes,
    schemas={"key": records.KEY, "value": records.ENVELOPE},
    ddl=f"""CREATE TABLE {TABLE} (
        id bigint PRIMARY KEY, name text, description text, price numeric(10, 2), stock integer,
        updated_at timestamptz)""",
    spec=_avro_spec(["debezium"], key="avro", mode="upsert", keys_from="key"),
    connector={
        **UPSERT,
        # Or it would delete each row twice, and end a batch each time.
        "transforms": "drop",
        "transforms.drop.type": f"{SMT}.Filter",
        "transforms.drop.predicate": "tombstone",
        "predicates": "tombstone",
        "predicates.tombstone.type": f"{SMT}.predicates.RecordIsTombstone",
    },
)

# The table that the spec would create, with the primary key without which the peer cannot upsert.
EVENT_TABLE = [
    f"""CREATE TABLE {TABLE} (
        order_id bigint, kind text, customer text, at timestamptz, event jsonb, connect_topic text,
        connect_partition integer, connect_offset bigint, connect_timestamp timestamptz,
        PRIMARY KEY (order_id, kind)) PARTITION BY HASH (order_id)""",
    *(
        f"CREATE TABLE {TABLE}_h{n} PARTITION OF {TABLE} FOR VALUES WITH (MODULUS 4, REMAINDER {n})"
        for n in range(4)
    ),
    f"CREATE INDEX ON {TABLE} USING bloom (customer, kind)",
    f"CREATE INDEX ON {TABLE} USING brin (at)",
]

EVENTS = Workload(
    name="events",
    title="The JSON event store",
    count=80_000,
    default_count=20_000,
    stream=records.events,
    schemas={},
    ddl=";".join(EVENT_TABLE),
    spec=_event_store_spec(),
    connector={**UPSERT, "transforms": "route", "transforms.route.type": "OrderRoutes"},
    own_speedup=2.5,  # Each row costs the server a parse and three indexes, whoever sends it.
)


def _fields(*names):
    return {name: name for name in names}


FAMILIES = Workload(
    name="families",
    title="Orders and lines, foreign key",
    count=210_000,
    default_count=8400,
    stream=records.families,
    schemas={"value": records.FAMILY},
    ddl=f"""CREATE TABLE {PARENTS} (order_id bigint PRIMARY KEY, customer text);
        CREATE TABLE {TABLE} (
            order_id bigint REFERENCES {PARENTS}, line integer, item text, cost float8,
            PRIMARY KEY (order_id, line))""",
    spec={
        **_avro_spec(),
        "routes": [
            {"when": "line = 0", "table": PARENTS, "extract": _fields("order_id", "customer")},
            {"extract": _fields("order_id", "line", "item", "cost")},
        ],
    },
    connector={
        "transforms": "route",
        "transforms.route.type": "FamilyRoutes",
        "collection.name.format": "${topic}",
        # It keeps a buffer for each table, so a batch that starts with a line writes lines first.
        "batch.size": 1,
    },
    foreign_key=True,
)

WIDE_COLUMNS = ", ".join(f"{name} {sql}" for name, (_, sql, _) in records.WIDE_COLUMNS.items())
WIDE = Workload(
    name="wide",
    title="100-column inserts",
    count=40_000,
    default_count=6_000,
    stream=records.wide,
    schemas={"value": records.WIDE},
    ddl=f"CREATE TABLE {TABLE} ({WIDE_COLUMNS})",
    spec=_avro_spec(),
    connector={},
)

# The index lets the observer of latency ask for new rows alone.
WATCHED = replace(NARROW, ddl=f"{NARROW.ddl}; CREATE INDEX ON {TABLE} (txn_ts)")

# A JVM keeps the heap that it has grown, so the hungriest workload comes last.
WORKLOADS = {
    each.name: each for each in (NARROW, LARGE, FAMILIES, UPSERTS, DISTANT, DEBEZIUM, EVENTS, WIDE)
}
