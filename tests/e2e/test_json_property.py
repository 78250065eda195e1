"""Random JSON documents, whole and damaged, through kspec and through Python's json module."""

import json
import os
import random
from decimal import Decimal

import pytest

from tests.support.exact_json import Number

SEED = int(os.environ.get("KSPEC_SEED", "1"))
DOCUMENTS = 3000
FIELDS = {
    "n": "int64",
    "small": "int16",
    "ratio": "float64",
    "amount": "decimal",
    "price": "decimal(6,2)",
    "flag": "boolean",
    "a text with a long name": "string",
    "é\n": "string",
    "inner.n": "int64",
    "inner.list": "array<int64>",
    "any": "json",
}
CHARACTERS = 'abcxyz 0{}[]:,"\\/\n\t\x1f\x7féñ€\u2028😀'
DAMAGE = b'{}[]:,"\\ \n0123456789.eE+-utn\x00\x1f\x80\xc3\xed\xff'


class Members(list):
    """An object's (name, value) pairs, among which a name may be repeated."""


class BadRecordError(Exception):
    pass


class Author:
    """Writes documents that mostly fit FIELDS, in any order, spacing and spelling."""

    def __init__(self, chance):
        self.chance = chance
        self.spaces = [""]

    def digits(self, most):
        return "".join(self.chance.choices("0123456789", k=self.chance.randint(1, most)))

    def integer(self, most=19):
        return self.chance.choice(["", "-"]) + str(int(self.digits(most)))

    def number(self):
        fraction = self.chance.choice(["", "." + self.digits(2), "." + self.digits(20)])
        exponent = self.chance.choice(["", "", "", "e1", "E+2", "e-" + self.digits(2)])
        return self.integer(self.chance.choice([3, 22])) + fraction + exponent

    def string(self, text=None):
        if text is None:
            text = "".join(self.chance.choices(CHARACTERS, k=self.chance.choice([0, 2, 9, 40])))
            text = self.chance.choice([text, self.digits(40)])
        if text.isascii() and self.chance.random() < 0.05:
            return '"' + "".join(f"\\u{ord(each):04X}" for each in text) + '"'
        return json.dumps(text, ensure_ascii=self.chance.random() < 0.3)

    def spaced(self, text):
        return self.chance.choice(self.spaces) + text + self.chance.choice(self.spaces)

    def array(self, item):
        return "[" + ",".join(self.spaced(item()) for _ in range(self.chance.randrange(4))) + "]"

    def object(self, writers):
        chance = self.chance
        members = [
            (name, write() if chance.random() < 0.98 else self.anything())
            for name, write in writers.items()
            if chance.random() < 0.8
        ]
        for _ in range(chance.randrange(3)):
            name = chance.choice(["", "N", "other", "a text with a lang name", "inner.n"])
            members.insert(chance.randint(0, len(members)), (name, self.anything()))
        if members and chance.random() < 0.03:
            members.append(chance.choice(members))
        if chance.random() < 0.5:
            chance.shuffle(members)
        pairs = (self.spaced(self.string(name)) + ":" + self.spaced(text) for name, text in members)
        return "{" + ",".join(pairs) + "}"

    def flag(self):
        return self.chance.choice(["true", "false", "null"])

    def anything(self):
        containers = [lambda: self.array(self.anything), lambda: self.object({})]
        return self.chance.choice([self.number, self.string, self.flag, *containers])()

    def document(self):
        self.spaces = self.chance.choice([[""], [""], ["", " "], ["", " ", "\r\n", "\t "]])
        inner = {"n": self.integer, "list": lambda: self.array(lambda: self.integer(9))}
        writers = {
            "n": self.integer,
            "small": lambda: self.chance.choice([self.integer(4), "-32768", self.integer(5)]),
            "ratio": self.number,
            "amount": self.number,
            "price": lambda: self.integer(self.chance.choice([4, 5])) + "." + self.digits(2),
            "flag": self.flag,
            "a text with a long name": self.string,
            "é\n": self.string,
            "inner": lambda: self.object(inner),
            "any": self.anything,
        }
        return self.spaced(self.object(writers)).encode()


def damage(chance, document):
    at = chance.randrange(len(document))
    head, byte = document[:at], bytes([chance.choice(DAMAGE)])
    rest = chance.choice([b"", byte + document[at:], byte + document[at + 1 :], document[at + 1 :]])
    return head + rest


def require(condition):
    if not condition:
        raise BadRecordError


def parse(text):
    return json.loads(
        text,
        parse_int=Number,
        parse_float=Number,
        parse_constant=lambda _: require(False),
        object_pairs_hook=Members,
    )


def member(value, name):
    if value is None:
        return None
    require(isinstance(value, Members))
    found = [each for key, each in value if key == name]
    require(len(found) <= 1)
    return found[0] if found else None


def storable(value):
    """PostgreSQL's text has no NUL and no surrogates."""
    if isinstance(value, str):
        require(not any(each == "\0" or "\ud800" <= each <= "\udfff" for each in value))
    elif isinstance(value, list | tuple):
        for item in value:
            storable(item)
    return value


def exact(value):
    require(isinstance(value, Number))
    number = Decimal(value.text)
    require(abs(number.as_tuple().exponent) <= 16383 or not number)
    return number


def integer(value, bits):
    number = exact(value)
    require(-(2 ** (bits - 1)) <= number < 2 ** (bits - 1) and number == int(number))
    return int(number)


def real(value):
    require(isinstance(value, Number))
    number = float(value.text)
    require(abs(number) != float("inf") and bool(number) == bool(Decimal(value.text)))
    return number.hex()


def decimal(value):
    """Taken from a string too, where the grammar is looser than JSON's."""
    if isinstance(value, str):
        require(value and set(value) <= set("0123456789.eE+-"))
        try:
            return exact(Number(value))
        except ArithmeticError:
            raise BadRecordError from None
    return exact(value)


def price(value):
    number = decimal(value)
    require(abs(number) < 10_000 and number == round(number, 2))
    return number


def of_type(value, kind):
    require(type(value) is kind)
    return storable(value)


CONVERSIONS = {
    "int64": lambda value: integer(value, 64),
    "int16": lambda value: integer(value, 16),
    "float64": real,
    "decimal": decimal,
    "decimal(6,2)": price,
    "boolean": lambda value: of_type(value, bool),
    "string": lambda value: of_type(value, str),
    "array<int64>": lambda value: [convert("int64", item) for item in of_type(value, list)],
    "json": storable,
}


def convert(kind, value):
    return None if value is None else CONVERSIONS[kind](value)


def expected_row(document):
    """None for a bad record."""
    try:
        root = parse(document.decode())
        row = {}
        for path, kind in FIELDS.items():
            value = root
            for name in path.split("."):
                value = member(value, name)
            row[path] = convert(kind, value)
    except (ValueError, BadRecordError):
        return None
    return row


@pytest.mark.parametrize("compiler", ["tcc", "cc"])
def test_kspec_reads_what_python_reads(kspec, compiler):
    chance = random.Random(SEED)
    author = Author(chance)
    documents = [author.document() for _ in range(DOCUMENTS)]
    documents += [damage(chance, document) for document in documents]
    expected = [expected_row(document) for document in documents]
    assert DOCUMENTS / 2 < sum(row is None for row in expected) < DOCUMENTS * 3 / 2

    value = {"format": "json", "fields": FIELDS}
    spec = {
        "source": {"brokers": "${KAFKA_BROKERS}", "topics": "t", "value": value},
        "transforms": "flatten",
        "sink": {"dialect": "postgres", "url": "${DATABASE_URL}", "coordinates": True},
        "errors": {"action": "skip", "max_consecutive": len(documents)},
    }
    lines = "".join(f'{{"topic": "t", "value_hex": "{each.hex()}"}}\n' for each in documents)
    flags = ["--input", "-", "--dry-run", "--compiler", compiler]
    output = kspec("run", kspec.spec(spec), *flags, stdin=lines).stdout

    actual = [None] * len(documents)
    for line in output.split("\n")[:-1]:
        row = dict(member(parse(line), "row"))
        offset = int(row["connect_offset"].text)
        actual[offset] = {path: convert(kind, row[path]) for path, kind in FIELDS.items()}
    for document, found, wanted in zip(documents, actual, expected, strict=True):
        assert found == wanted, f"seed {SEED}: {document}"
