"""Made-up records for specs/enriched-transactions, and the rows that they should become."""

import itertools
import random
import struct

from confluent_kafka.serialization import MessageField, SerializationContext

from tests.support import binary_copy
from tests.support.process import ROOT
from tests.support.producer import avro_serializer, registry_client

FOLDER = ROOT / "specs" / "enriched-transactions"
SPEC = FOLDER / "spec.yaml"
TOPIC = "TXNS_ENRICHED"
SCHEMA = FOLDER / f"{TOPIC}-value.avsc"
TABLE = f"{TOPIC}-01"

BREWS = ["Oatmeal Stout", "Pale Ale", "Kölsch", "Imperial Porter", "Dry Cider", "Wheat Beer"]
BREWERS = ["Northern", "Harbour", "Old Mill", "Three Rivers", "Lighthouse"]
CARDS = ["visa", "mastercard", "maestro", "american_express", "diners_club"]
FIRST_NAMES = ["Ada", "Bjorn", "Chidi", "Dolores", "Emeka", "Farah", "Gustav", "Hana", "Inés"]
LAST_NAMES = ["Okafor", "Lindqvist", "Tanaka", "Moreau", "Kowalski", "Fernandez", "Singh"]
PLACES = [
    ("Leeds", "Earth"),
    ("São Paulo", "Earth"),
    ("Wellington", "Earth"),
    ("Olympus Mons", "Mars"),
    ("Ishtar Terra", "Venus"),
]
MILLIS_FROM_1970_TO_2000 = 946_684_800_000


def _transaction(chance, number):
    first, last = chance.choice(FIRST_NAMES), chance.choice(LAST_NAMES)
    city, planet = chance.choice(PLACES)
    return {
        "TXN_TS": 1_585_353_217_910 + 250 * number,
        "ITEM": f"{chance.choice(BREWERS)} {chance.choice(BREWS)}",
        "COST": chance.randrange(150, 9000) / 100,
        "CARD_TYPE": chance.choice(CARDS),
        "CUST_ID": f"C{chance.randrange(10**9):09}",
        "NAME": f"{first} {last}",
        "EMAIL": f"{first[0]}.{last}@example.com".lower() if chance.random() < 0.95 else None,
        "LOCATION": {"CITY": city, "PLANET": planet} if chance.random() < 0.98 else None,
    }


def sample(count):
    chance = random.Random(1)
    return [_transaction(chance, number) for number in range(count)]


def serialise(values, registry, topic=TOPIC):
    """Registers the schema for the topic, and returns the messages' values."""
    serializer = avro_serializer(registry_client(registry), SCHEMA.read_text())
    context = SerializationContext(topic, MessageField.VALUE)
    return [serializer(value, context) for value in values]


def fill(producer, topic, messages, count, partitions):
    """Produces `count` records, repeating `messages`: serialising is Python's slow part."""
    for number, message in zip(range(count), itertools.cycle(messages)):
        producer.send_bytes(topic, message, partition=number % partitions)
    producer.flush()


def copy_row(value):
    """The value as a row of PostgreSQL's binary COPY."""
    place = value["LOCATION"] or {}
    texts = [value[name] for name in ("CARD_TYPE", "CUST_ID", "NAME", "EMAIL")]
    cells = [
        struct.pack("!q", (value["TXN_TS"] - MILLIS_FROM_1970_TO_2000) * 1000),
        value["ITEM"].encode(),
        struct.pack("!d", value["COST"]),
        *(text and text.encode() for text in (*texts, place.get("CITY"), place.get("PLANET"))),
    ]
    return binary_copy.row(cells)
