"""Chains and records on which kspec and Connect agree."""

import random
from dataclasses import replace

from tests.conformance.model import (
    BOOLEAN,
    BYTES,
    DATE,
    FLOAT32,
    FLOAT64,
    INT8,
    INT16,
    INT32,
    INT64,
    STRING,
    TIME,
    TIMESTAMP,
    Record,
    Step,
    When,
    decimal,
    envelope,
    holding,
    optional,
    schema,
    struct,
)

AT = 1585353217910
ORDER = struct(
    id=INT64,
    name=optional(STRING),
    price=FLOAT64,
    paid=BOOLEAN,
    total=decimal(2),
    points=decimal(0),
    at=TIMESTAMP,
    ship=optional(struct(city=STRING, geo=struct(lat=FLOAT32))),
    tags=schema("array", items=STRING),
)
FULL = {
    "id": 7,
    "name": "Zoë",
    "price": 9.5,
    "paid": True,
    "total": 100.01,
    "points": 30,
    "at": AT,
    "ship": {"city": "Oslo", "geo": {"lat": 59.5}},
    "tags": ["a", "b"],
}
SPARSE = {**FULL, "name": None, "ship": None, "tags": []}
KEY = envelope(STRING, "k")
PLAIN = Record(envelope(ORDER, FULL), KEY, headers={"first": "old", "trace": "t"})
GONE = replace(PLAIN, value=None)
ORDERS = [PLAIN, Record(envelope(ORDER, SPARSE))]

INSERTED = {f"{name}.field": name for name in ("topic", "partition", "offset", "timestamp")}
RESHAPING = [
    ("Cast", {"spec": "id:int8,price:string,paid:int32,total:float64,at:int64,name:string"}),
    ("ExtractField", {"field": "id"}),
    ("ExtractField", {"field": "ship"}),
    ("ExtractField", {"field": "ship.`geo`.lat", "field.syntax.version": "V2"}),
    ("Flatten", {}),
    ("Flatten", {"delimiter": "_"}),
    ("HoistField", {"field": "order"}),
    ("InsertField", {**INSERTED, "static.field": "origin?", "static.value": "12"}),
    ("InsertField", {option: f"{name}!" for option, name in INSERTED.items()}),
    ("MaskField", {"fields": "id, name, price, paid, points, at"}),
    ("MaskField", {"fields": "id,name,price,points", "replacement": "12"}),
    ("ReplaceField", {"include": "name,id,price", "exclude": "price", "renames": "id:no"}),
    ("ReplaceField", {"exclude": "ship,tags", "replace.null.with.default": "false"}),
    ("ReplaceField", {"renames": "id:name,name:id"}),
    ("SetSchemaMetadata", {"schema.name": "shop.Order", "schema.version": "2"}),
    ("TimestampConverter", {"field": "at", "target.type": "string", "format": "yyyy/MM/dd"}),
    ("HeaderFrom", {"fields": "id,name", "headers": "first,second", "operation": "copy"}),
    ("HeaderFrom", {"fields": "price,total", "headers": "second,first", "operation": "move"}),
    ("HeaderFrom", {"fields": "paid,at", "headers": "first,second", "operation": "move"}),
]


def reshaping():
    for kind, config in RESHAPING:
        for record in ORDERS:
            yield [Step(f"{kind}$Value", config)], record
            yield [Step(f"{kind}$Key", config)], replace(PLAIN, key=record.value)
        yield [Step(f"{kind}$Key", config)], replace(GONE, key=PLAIN.value)
        if kind not in ("HoistField", "MaskField", "HeaderFrom", "SetSchemaMetadata"):
            yield [Step(f"{kind}$Value", config)], GONE
    for record in ORDERS:
        yield [Step("ValueToKey", {"fields": "name,id"})], record
        yield [Step("InsertHeader", {"header": "first", "value.literal": "new"})], record
        yield [Step("DropHeaders", {"headers": "first,second"})], record
    yield [Step("HoistField$Value", {"field": "line"})], Record(envelope(STRING, "text"))
    yield [Step("HoistField$Key", {"field": "id"})], PLAIN


def refused():
    for kind, config in [
        ("ExtractField$Value", {"field": "absent"}),
        ("ExtractField$Value", {"field": "ship.city"}),
        ("ValueToKey", {"fields": "absent"}),
        ("Flatten$Key", {}),
        ("MaskField$Value", {"fields": "id", "replacement": "many"}),
        ("InsertField$Value", {"topic.field": "id"}),
        ("ReplaceField$Value", {"renames": "id:name"}),
        ("HeaderFrom$Value", {"fields": "id,name", "headers": "first", "operation": "copy"}),
        ("TimestampConverter$Value", {"field": "price", "target.type": "Date"}),
        ("RegexRouter", {"regex": "(", "replacement": "a"}),
        ("RegexRouter", {"regex": "(.*)", "replacement": "$2"}),
        ("TimestampRouter", {"timestamp.format": "yyyy-MM-ddTHH"}),
    ]:
        yield [Step(kind, config)], PLAIN
    yield [Step("TimestampRouter")], replace(PLAIN, timestamp=None)
    yield [Step("InsertField$Value", {"timestamp.field": "t!"})], replace(PLAIN, timestamp=None)
    yield converter("Date", format="yyyy-MM-dd"), Record(holding(STRING, "27 March"))
    for text, to in [("abc", "int32"), ("300", "int8"), ("1.5", "int64"), ("", "float64")]:
        yield [Step("Cast$Value", {"spec": f"x:{to}"})], Record(holding(STRING, text))


def casts():
    numbers = ["int8", "int16", "int32", "int64", "float32", "float64"]
    pairs = [
        (of, value, to)
        for of, value in [
            (INT8, 1),
            (INT16, 0),
            (INT32, 1),
            (INT64, 1),
            (FLOAT32, 1.0),
            (FLOAT64, 0.0),
            (BOOLEAN, True),
            (decimal(2), "ZA=="),
            (optional(INT32), None),
        ]
        for to in [*numbers, "boolean", "string"]
    ]
    pairs += [(STRING, "-12", to) for to in numbers]
    pairs += [(STRING, text, "boolean") for text in ("true", "TRUE", "false")]
    pairs += [(STRING, "1e3", "float64"), (BYTES, "AP8=", "string"), (INT64, -(2**63), "string")]
    for of, value in [(DATE, 18348), (TIME, 86017910), (TIMESTAMP, AT)]:
        pairs += [(of, value, "int64"), (of, value, "string")]
    floats = [100.0, 0.0, 0.001, 0.00099, 9999999.0, 1e7, -1.2345e10, 1e-300, 0.1 + 0.2]
    pairs += [(FLOAT64, value, "string") for value in floats]
    pairs += [(FLOAT32, value, "string") for value in (0.1, 2.5e-5)]
    decimals = [(2, "2O4="), (0, "AA=="), (9, "AA=="), (6, "AQ=="), (8, "DA=="), (-2, "DA==")]
    pairs += [(decimal(scale), unscaled, "string") for scale, unscaled in decimals]
    for of, value, to in pairs:
        yield [Step("Cast$Value", {"spec": f"x:{to}"})], Record(holding(of, value))
    yield [Step("Cast$Value", {"spec": "float64"})], Record(envelope(STRING, "1.5"))
    yield [Step("Cast$Key", {"spec": "int64"})], replace(PLAIN, key=envelope(STRING, "15"))


def converter(target, **options):
    config = {name.replace("_", "."): text for name, text in options.items()}
    return [Step("TimestampConverter$Value", {"field": "x", "target.type": target, **config})]


def timestamps():
    layout = "yyyy-MM-dd HH:mm:ss.SSS"
    sources = [(INT64, AT), (INT64, -1), (TIMESTAMP, AT), (DATE, 18348), (TIME, 86017910)]
    sources += [(STRING, "2020-03-27 23:53:37.910"), (optional(INT64), None)]
    for of, value in sources:
        for target in ("string", "unix", "Date", "Time", "Timestamp"):
            yield converter(target, format=layout), Record(holding(of, value))
    units = {"seconds": AT // 1000, "microseconds": AT * 1000, "nanoseconds": AT * 1000000}
    for unit, count in units.items():
        yield converter("Timestamp", unix_precision=unit), Record(holding(INT64, count))
        for at in (AT, -1500):
            yield converter("unix", unix_precision=unit), Record(holding(TIMESTAMP, at))
    whole = Step("TimestampConverter$Value", {"target.type": "Timestamp"})
    yield [whole], Record(envelope(INT64, AT))


def date_patterns():
    every_letter = "G y yy yyyy Y YY M MM MMM MMMM L LLL w ww W D d F E EEEE u a H k K h m s SSS"
    dice = random.Random(1)
    new_years = [
        (days * 24 + 12) * 3600000 for start in (18257, 18990) for days in range(start, start + 9)
    ]
    for at in [0, *new_years, *(dice.randrange(-(10**13), 10**13) for _ in range(20))]:
        chain = converter("string", format=f"{every_letter} z zzzz Z X XXX 'o''clock' ''")
        yield chain, Record(holding(TIMESTAMP, at))
    for layout, text in [
        ("yyyy-MM-dd'T'HH:mm:ss.SSSXXX", "2020-03-27T23:53:37.910+05:30"),
        ("yyyy-MM-dd'T'HH:mm:ssX", "2020-03-27T23:53:37Z"),
        ("yyyy-MM-dd'T'HH:mm:ssX", "2020-03-27T23:53:37-08"),
        ("yyyy-MM-dd'T'HH:mm:ss'Z'", "2020-02-29T00:00:00Z"),
        ("yyyyMMddHHmmssSSS", "20200327235337910"),
        ("dd/MMM/yyyy:HH:mm:ss Z", "27/Mar/2020:23:53:37 -0700"),
        ("EEE MMM dd HH:mm:ss zzz yyyy", "Fri Mar 27 23:53:37 PDT 2020"),
        ("EEE MMM d HH:mm:ss z yyyy", "Thu Mar  5 01:02:03 CET 2020"),
        ("EEEE, MMMM d, yyyy h:mm a z", "friday, MARCH 27, 2020 12:05 am GMT+02:00"),
        ("M/d/yy K:mm a", "3/7/99 0:30 PM"),
        ("dd.MM.yyyy kk:mm", "7.3.2020 24:00"),
        ("yyyy-DDD", "2020-366"),
        ("yyyy-MM", "2020-03"),
        ("HH:mm", "23:53"),
    ]:
        yield converter("Timestamp", format=layout), Record(holding(STRING, text))


def routers():
    for regex, replacement in [
        (r"shop\.(.*)", "$1"),
        (r"(?<db>\w+)\.(?<table>\w+)", "${table}_${db}"),
        ("orders", "never"),
        (".*", "all_$0"),
        ("(.*?)", "lazy_$1"),
        (r"(shop)(-eu)?\.(.*)", r"$10$2\$\3"),
        ("(?i)SHOP.(o|orders)", "$1_"),
        ("(.)(.)(.)(.)(.)(.)(.)(.)(.)(.)(.)", "$11$12$1"),
    ]:
        yield [Step("RegexRouter", {"regex": regex, "replacement": replacement})], PLAIN
    for config in [
        {},
        {"topic.format": "${timestamp}_${topic}_${timestamp}", "timestamp.format": "YYYY'w'ww"},
        {"topic.format": "archive"},
    ]:
        yield [Step("TimestampRouter", config)], PLAIN


def predicates():
    tests = [
        ("TopicNameMatches", {"pattern": r"shop\..*"}),
        ("TopicNameMatches", {"pattern": "shop|orders"}),
        ("HasHeaderKey", {"name": "trace"}),
        ("RecordIsTombstone", {}),
    ]
    for kind, config in tests:
        for negate in (False, True):
            when = When(kind, config, negate)
            for record in [*ORDERS, GONE]:
                yield [Step("Filter", when=when)], record
                yield [Step("ReplaceField$Value", {"exclude": "name"}, when)], record
                yield [Step("RegexRouter", {"regex": ".*", "replacement": "b"}, when)], record


def chains():
    has_second = When("HasHeaderKey", {"name": "second"})
    for record in ORDERS:
        yield (
            [
                Step("Flatten$Value", {"delimiter": "_"}),
                Step("ValueToKey", {"fields": "id"}),
                Step("ExtractField$Key", {"field": "id"}),
                Step("Cast$Key", {"spec": "string"}),
                Step("RegexRouter", {"regex": r"shop\.(.*)", "replacement": "$1"}),
                Step("InsertField$Value", {"topic.field": "origin"}),
                Step("TimestampRouter", {"timestamp.format": "yyyy"}),
                Step("ReplaceField$Value", {"renames": "ship_city:city"}),
                Step("InsertHeader", {"header": "second", "value.literal": "x"}),
                Step("MaskField$Value", {"fields": "city"}, has_second),
                Step("DropHeaders", {"headers": "second"}),
                Step("Filter", when=has_second),
            ],
            record,
        )


GROUPS = [reshaping, refused, casts, timestamps, date_patterns, routers, predicates, chains]
