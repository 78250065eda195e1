"""The schemas and the made-up records of the workloads. A stream gives (partition, key, value)."""

import datetime
import itertools
import json
import random
from decimal import Decimal

from tests.peer.rig import PARTITIONS
from tests.support import transactions

DISTINCT_INSERTS = 10_000  # They repeat, since serialising is Python's slow part.
ACCOUNTS = 100_000
DELETED_SHARE = 0.05
START = datetime.datetime(2020, 3, 27, tzinfo=datetime.UTC)
WORDS = transactions.BREWS + transactions.BREWERS + transactions.LAST_NAMES


def _record(name, required, optional=None):
    fields = [{"name": field, "type": kind} for field, kind in required.items()]
    for field, kind in (optional or {}).items():
        fields.append({"name": field, "type": ["null", kind], "default": None})
    return {"type": "record", "name": name, "fields": fields}


def _moment(number):
    return (START + datetime.timedelta(microseconds=250_123 * number)).isoformat()[:-6] + "Z"


def _words(chance, count):
    return " ".join(chance.choices(WORDS, k=count))


def _unkeyed(values):
    return ((number % PARTITIONS, None, value) for number, value in enumerate(values))


def _keyed(id_, value):
    return id_ % PARTITIONS, {"id": id_}, value


KEY = _record("Key", {"id": "long"})
TRANSACTION = json.loads(transactions.SCHEMA.read_text())


def narrow(count):
    return _unkeyed(transactions.sample(count))


# An Avro type, its SQL type, and a value of it.
WIDE_KINDS = [
    ("long", "bigint", lambda chance: chance.randrange(10**12)),
    ("string", "text", lambda chance: _words(chance, 1)),
    ("double", "float8", lambda chance: chance.randrange(10**6) / 100),
    ("int", "integer", lambda chance: chance.randrange(10**4)),
    ("string", "text", lambda chance: _words(chance, 2)),
]
WIDE_COLUMNS = {f"c{number:02}": WIDE_KINDS[number % len(WIDE_KINDS)] for number in range(100)}
WIDE = _record("Wide", {}, {name: avro for name, (avro, _, _) in WIDE_COLUMNS.items()})


def wide(count):
    chance = random.Random(1)

    def row():
        present = (name for name in WIDE_COLUMNS if chance.random() < 0.9)
        return {name: WIDE_COLUMNS[name][2](chance) for name in present}

    return _unkeyed(row() for _ in range(count))


ACCOUNT = _record(
    "Account",
    {"id": "long", "version": "long"},
    {"name": "string", "city": "string", "balance": "double", "active": "boolean"},
)


def accounts(count):
    """Keys by Zipf's law, and tombstones among them."""
    chance = random.Random(1)
    ids = chance.sample(range(ACCOUNTS), ACCOUNTS)
    weights = [1 / rank for rank in range(1, ACCOUNTS + 1)]
    for version, id_ in enumerate(chance.choices(ids, weights, k=count)):
        account = {
            "id": id_,
            "version": version,
            "name": _words(chance, 2),
            "city": chance.choice(transactions.PLACES)[0],
            "balance": chance.randrange(10**7) / 100,
            "active": chance.random() < 0.9,
        }
        yield _keyed(id_, None if chance.random() < DELETED_SHARE else account)


PRICE = {
    "type": "bytes",
    "logicalType": "decimal",
    "precision": 10,
    "scale": 2,
    "connect.name": "org.apache.kafka.connect.data.Decimal",
    "connect.parameters": {"scale": "2", "connect.decimal.precision": "10"},
}
PRODUCT = _record(
    "shop.public.products.Value",
    {"id": "long"},
    {
        "name": "string",
        "description": "string",
        "price": PRICE,
        "stock": "int",
        "updated_at": {"type": "string", "connect.name": "io.debezium.time.ZonedTimestamp"},
    },
)
ORIGIN = {
    "version": "3.5.0.Final",
    "connector": "postgresql",
    "name": "shop",
    "db": "shop",
    "schema": "public",
    "table": "products",
}
SOURCE = _record(
    "io.debezium.connector.postgresql.Source",
    {**dict.fromkeys(ORIGIN, "string"), "ts_ms": "long"},
    {"txId": "long", "lsn": "long"},
)
ENVELOPE = _record(
    "shop.public.products.Envelope",
    {"before": ["null", PRODUCT], "after": ["null", PRODUCT["name"]], "source": SOURCE},
    {"op": "string", "ts_ms": "long"},
)


def changes(count):
    """Creates, updates of any live row, and deletes with their tombstones."""
    return itertools.islice(_changes(random.Random(1)), count)


def _changes(chance):
    live = []
    for number in itertools.count():
        millis = int(START.timestamp() * 1000) + number
        source = {**ORIGIN, "ts_ms": millis, "txId": number // 3, "lsn": 24_000_000 + 136 * number}
        event = {"before": None, "after": None, "source": source, "ts_ms": millis}
        op = chance.choices("cud", [0.35, 0.65 - DELETED_SHARE, DELETED_SHARE])[0] if live else "c"
        if op == "d":
            id_ = live.pop(chance.randrange(len(live)))
            yield _keyed(id_, {**event, "op": op, "before": {"id": id_}})
            yield _keyed(id_, None)
            continue
        if op == "c":
            live.append(number)
        id_ = number if op == "c" else chance.choice(live)
        product = {
            "id": id_,
            "name": _words(chance, 2),
            "description": _words(chance, 6),
            "price": Decimal(chance.randrange(10**6)).scaleb(-2),
            "stock": chance.randrange(500),
            "updated_at": _moment(number),
        }
        yield _keyed(id_, {**event, "op": op, "after": product})


def events(count):
    """Orders are placed and paid, and one in five is amended between the two."""
    return itertools.islice(_events(random.Random(1)), count)


def _events(chance):
    for order in itertools.count():
        payer = f"customer-{chance.randrange(5000)}"
        customer = {"id": payer, "email": f"{payer}@example.com"}
        bodies = []
        for _ in range(1 + (chance.random() < 0.2)):
            lines = [
                {"sku": _words(chance, 1), "quantity": chance.randrange(1, 5), "price": 19.95}
                for _ in range(2)
            ]
            placed = {"id": order, "customer": customer, "lines": lines}
            bodies.append({"type": "PLACED", "order": placed})
        payment = {"ref": f"r{order}", "order": order, "payer": payer, "amount": 79.8}
        for body in (*bodies, {"type": "PAID", "payment": payment}):
            yield order % PARTITIONS, str(order), json.dumps({"at": _moment(order), **body})


LINES = 20
FAMILY = _record(
    "OrderOrLine",
    {"order_id": "long", "line": "int"},
    {"customer": "string", "item": "string", "cost": "double"},
)


def families(count):
    """Each order, which has the line number 0, and then its lines."""
    chance = random.Random(1)
    for number in range(count):
        order, line = divmod(number, 1 + LINES)
        own = {"item": _words(chance, 2), "cost": chance.randrange(10**4) / 100}
        fields = own if line else {"customer": _words(chance, 2)}
        yield order % PARTITIONS, None, {"order_id": order, "line": line, **fields}
