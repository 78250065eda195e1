"""A marker in a hidden field reaches no table, message, dead letter or log.

Each seed makes a pipeline: a format, a key, transforms around one that hides the field, a sink, and
good and bad records. A pipeline that kspec refuses is safe, but most have to run.
"""

import base64
import json
import os
import random
import re
from pathlib import Path

import pytest
from psycopg import sql

MARKER = "7305918264"
SEEDS = int(os.environ.get("KSPEC_SEEDS", "80"))
LEAK = re.compile(r"error\[K0(224|60\d)\]")
HANDLER = Path(__file__).parent / "cases/handler/computed-structs/handler.c"

CUSTOMER = {"card": "string", "city": "string"}
ROW = {
    "id": "long",
    "ssn": "string",
    "name": "string",
    "customer": CUSTOMER,
    "items": [{"code": "string", "count": "long"}],
}


def spellings(text):
    """As it is, in hexadecimal, and in base64 wherever it starts."""
    raw = text.encode()
    shifted = (base64.b64encode(b"." * shift + raw).decode()[4:-4] for shift in range(3))
    return [text, raw.hex(), *shifted]


def avro(shape, name):
    if isinstance(shape, list):
        return {"type": "array", "items": avro(shape[0], name)}
    if isinstance(shape, str):
        return shape
    fields = [{"name": key, "type": avro(each, f"{name}_{key}")} for key, each in shape.items()]
    return {"type": "record", "name": name, "fields": fields}


def json_schema(shape):
    if isinstance(shape, list):
        return {"type": "array", "items": json_schema(shape[0])}
    if isinstance(shape, str):
        return {"type": {"long": "integer"}.get(shape, shape)}
    return {"type": "object", "properties": {key: json_schema(each) for key, each in shape.items()}}


def connect(shape):
    if isinstance(shape, list):
        return {"type": "array", "items": connect(shape[0])}
    if isinstance(shape, str):
        return {"type": {"long": "int64"}.get(shape, shape)}
    return {"type": "struct", "fields": [{"field": k, **connect(v)} for k, v in shape.items()]}


def protobuf(shape, name):
    lines = []
    for number, (key, each) in enumerate(shape.items(), 1):
        label, each = ("repeated ", each[0]) if isinstance(each, list) else ("", each)
        kind = key.title() if isinstance(each, dict) else {"long": "int64"}.get(each, each)
        nested = protobuf(each, kind) if isinstance(each, dict) else ""
        lines.append(f"{nested} {label}{kind} {key} = {number};")
    return f"message {name} {{ {' '.join(lines)} }}"


def declared(shape, prefix=""):
    for key, each in shape.items():
        if isinstance(each, dict):
            yield from declared(each, f"{prefix}{key}.")
        elif isinstance(each, list):
            yield prefix + key, "array<struct<code string, count int64>>"
        else:
            yield prefix + key, {"long": "int64"}.get(each, each)


SCHEMAS = {
    "avro": lambda shape: json.dumps(avro(shape, "Row")),
    "protobuf": lambda shape: f'syntax = "proto3"; {protobuf(shape, "Row")}',
    "json_schema": lambda shape: json.dumps(json_schema(shape)),
    "connect_json": lambda shape: json.dumps(connect(shape)),
}


class Pipeline:
    def __init__(self, kspec, seed):
        self.kspec, self.name = kspec, f"p{seed}"
        self.random = random.Random(seed)
        self.format = self.pick("json", *SCHEMAS)
        self.secret = self.pick("ssn", "ssn", "ssn", "customer.card", "customer.card", "items.code")
        self.is_event = self.chance(0.2)
        self.shape = {"before": ROW, "after": ROW, "op": "string"} if self.is_event else ROW
        self.key = self.pick(None, "id", "id", "ssn")
        self.path = self.secret  # what the transforms so far call it
        self.transforms, self.sections = [], {}
        self.is_copied = self.is_nested = False
        self.dialect = self.pick(*["postgres"] * 3, "kafka", "kafka", "tile38", "c", "oracle")

        if self.is_event:
            added = self.pick("op", "op", "op", "before")
            deletes = self.pick("rewrite", "delete") if self.dialect == "kafka" else "drop"
            options = {"deletes": deletes, "add_fields": added, "replica_identity": "full"}
            self.transforms.append({"debezium": options})
        if self.dialect == "postgres" and self.secret != "items.code" and self.chance(0.2):
            self.sections["routes"] = [{"extract": {"id": "id", "name": "name", "it": self.path}}]
            self.path = "it"
        self.some(self.rename, self.flatten, self.cast, self.filter, self.derive, self.copy)
        self.hide()
        self.some(self.flatten, self.stamp, self.rekey, self.shout)

    def pick(self, *choices):
        return self.random.choice(choices)

    def chance(self, probability):
        return self.random.random() < probability

    def some(self, *steps):
        for step in self.random.sample(steps, self.random.randrange(4)):
            step()

    @property
    def is_top_level(self):
        return "." not in self.path

    def rename(self):
        if self.is_top_level:
            self.transforms.append({"replace_field": {"renames": {self.path: "renamed"}}})
            self.path = "renamed"

    def flatten(self):
        if self.is_nested:  # a field of its own would count as a copy that is meant
            return
        self.transforms.append({"flatten": "_"})
        self.path = self.path.replace("customer.", "customer_")

    def cast(self):
        if self.is_top_level:
            self.transforms += [{"cast": {self.path: kind}} for kind in ("int64", "string")]

    def filter(self):
        if self.secret != "items.code":
            self.transforms.append({"keep_if": f"id * 1000000000 * CAST({self.path} AS int64) > 0"})
            self.transforms[-1]["when"] = "id = 2"

    def derive(self):
        if self.secret != "items.code":
            self.transforms.append({"sql": f"SELECT *, length({self.path}) AS size"})

    def copy(self):
        """Ways to take the field along by accident."""
        if self.is_top_level and self.chance(0.4):
            header = {"header_from": {"fields": self.path, "headers": "h", "operation": "copy"}}
            self.transforms.append(self.pick(header, {"value_to_key": self.path}))
            self.is_copied = True
        elif self.chance(0.3):
            self.transforms.append({"sql": "SELECT *, $value AS whole"})
            self.is_nested = True

    def hide(self):
        ways = [{"mask_field": self.path}]
        if not self.is_copied:  # that would be a move
            ways.append({"replace_field": {"exclude": self.path}})
        if self.secret != "items.code":
            function = self.pick("sha256({})", "md5('salt' || {})", "right({}, 2)")
            columns = self.pick("id, name", "*")
            name = self.path.rpartition(".")[2]
            ways.append({"sql": f"SELECT {columns}, {function.format(self.path)} AS {name}"})
        when = self.pick(
            *[None] * 7, "$headers.r <> 'us'", *["($headers.r <> 'us') IS NOT FALSE"] * 2
        )
        self.transforms.append({**self.pick(*ways), **({"when": when} if when else {})})

    def stamp(self):
        self.transforms.append({"insert_field": {"offset_field": "position"}})

    def rekey(self):
        self.transforms.append({"value_to_key": "id"})

    def shout(self):
        self.transforms.append({"sql": "SELECT *, upper(name) AS name"})

    def part(self, shape, name):
        if self.format == "json":
            return {"format": "json", "fields": dict(declared(shape))}
        schema = self.kspec.write(f"{self.name}.{name}", SCHEMAS[self.format](shape))
        return {"format": self.format, "schema": schema.name}

    def sink(self):
        changes_key = any("value_to_key" in each for each in self.transforms)
        deletes = self.key and not changes_key and self.dialect in ("kafka", "c")
        sink = {"dialect": self.dialect, "tombstones": "delete" if deletes else "skip"}
        if self.dialect == "kafka":
            return {
                **sink,
                "topic": "out",
                "value": "json",
                **({"key": "json"} if changes_key else {}),
            }
        if self.dialect == "tile38":
            return {
                **sink,
                "url": "${TILE38_URL}",
                "commands": {"t": {"set": "k event.id STRING $value"}},
            }
        if self.dialect == "c":
            return {**sink, "handler": str(HANDLER)}
        sink |= {"url": "${DATABASE_URL}", "table": self.name, "create": True}
        sink |= {"empty_as_null": True} if self.dialect == "oracle" else {}
        if (self.key or changes_key) and self.chance(0.5):
            sink |= {"mode": "upsert", "keys_from": "key"}
            sink["tombstones"] = "skip" if changes_key else "delete"
        return {**sink, "payload": self.chance(0.5)}

    def spec(self):
        source = {
            "brokers": "${KAFKA_BROKERS}",
            "topics": "t",
            "value": self.part(self.shape, "value"),
        }
        if self.key:
            source["key"] = self.part({self.key: ROW[self.key]}, "key")
        errors = {"action": "skip"}
        if self.dialect == "postgres":
            errors = {"action": "dead_letter", "table": f"{self.name}_letters"}
        return {
            "source": source,
            **self.sections,
            "transforms": self.transforms,
            "sink": self.sink(),
            "errors": errors,
        }

    def line(self, number, secret, **changes):
        def text(path):
            return secret if path == self.secret else "1"

        row = {
            "id": number,
            "ssn": text("ssn"),
            "name": "Ann",
            "customer": {"card": text("customer.card"), "city": "Oslo"},
            "items": [{"code": text("items.code"), "count": 1}] * 2,
            **changes,
        }
        op = {2: "u", 9: "d"}.get(number, "c")
        value = {"before": row, "after": row, "op": op} if self.is_event else row
        key = self.key and self.wrapped({self.key: row[self.key]}, {self.key: ROW[self.key]})
        return {"key": key, "value": self.wrapped(value, self.shape)}

    def wrapped(self, value, shape):
        return (
            {"schema": connect(shape), "payload": value} if self.format == "connect_json" else value
        )

    def lines(self):
        damaged = json.dumps(self.line(7, MARKER)["value"])[:-1].encode()
        return [
            self.line(1, MARKER),
            self.line(2, MARKER),  # overflows in the filter
            self.line(3, f"{MARKER}x"),
            self.line(4, int(MARKER) + 0.5),
            self.line(5, MARKER, name="A\0n"),
            self.line("six", MARKER),
            {"value_hex": damaged.hex()},
            {**self.line(8, MARKER), "value": None},
            {**self.line(9, MARKER), "headers": {"r": "eu"}},
        ]


def tables_of(db, name):
    tables = db.query(
        "SELECT tablename FROM pg_tables WHERE tablename IN (%s, %s)", [name, f"{name}_letters"]
    )
    query = sql.SQL("SELECT t::text FROM {} t")
    return [row for (table,) in tables for (row,) in db.query(query.format(sql.Identifier(table)))]


def run(kspec, db, pipeline, compiler):
    """Returns what a refusal said, or None if the pipeline ran."""
    spec = pipeline.spec()
    flags = ["--input", "-", "--compiler", compiler, "--log-level", "debug"]
    flags += [] if pipeline.dialect == "postgres" else ["--dry-run"]
    stdin = "".join(json.dumps(line) + "\n" for line in pipeline.lines())
    process = kspec("run", kspec.spec(spec), *flags, stdin=stdin, expect=None)
    if "add `keep: coordinates`" in process.stderr:
        spec["errors"]["keep"] = "coordinates"
        process = kspec("run", kspec.spec(spec), *flags, stdin=stdin, expect=None)

    story = f"{json.dumps(spec, indent=1)}\n{process}"
    rows = tables_of(db, pipeline.name)
    written = "\n".join([process.stdout, process.stderr, *rows])
    assert not [each for each in spellings(MARKER) if each in written], f"{story}\n{rows}"
    if process.returncode:
        return story
    assert "bad record" in process.stderr and (process.stdout or rows), story
    return None


@pytest.mark.parametrize(
    ("compiler", "seeds"),
    [("tcc", range(SEEDS)), ("cc", range(SEEDS, SEEDS + SEEDS // 8))],
    ids=["tcc", "cc"],
)
def test_a_marker_stays_hidden(kspec, db, compiler, seeds):
    outcomes = [run(kspec, db, Pipeline(kspec, seed), compiler) for seed in seeds]
    refusals = [each for each in outcomes if each]
    for refusal in refusals:
        assert LEAK.search(refusal), f"refused for another reason\n{refusal}"
    assert len(refusals) < len(outcomes) / 2


def test_a_marker_stays_hidden_in_listed_letters(kspec, db):
    """A second run meets a table that refuses all, so that whole records are listed too."""
    listings = []
    for pipeline in (Pipeline(kspec, seed) for seed in range(SEEDS // 2)):
        spec = pipeline.spec()
        spec["errors"]["keep"] = "bytes"
        for part in map(spec["source"].get, ("key", "value")):
            if part and pipeline.format in ("avro", "protobuf"):
                part["framing"] = "none"  # --input adds none
        stdin = "".join(json.dumps(line) + "\n" for line in pipeline.lines())
        path = kspec.spec(spec)
        run = ["run", path, "--input", "-"]
        if pipeline.dialect != "postgres" or kspec(*run, stdin=stdin, expect=None).returncode:
            continue
        db.execute(f"ALTER TABLE {pipeline.name} ADD CHECK (false) NOT VALID")
        kspec(*run, stdin=stdin)
        listing = kspec("letters", path, "--format", "json")
        story = f"{json.dumps(spec, indent=1)}\n{listing.stdout}"
        assert not [each for each in spellings(MARKER) if each in listing.stdout], story
        listings.append(listing.stdout)
    assert sum("Oslo" in listing for listing in listings) > len(listings) / 2


class WithItems(Pipeline):
    """The secret is a field of the items, which have rows beside their parent's."""

    def __init__(self, kspec, seed):
        self.kspec, self.name = kspec, f"p{seed}"
        self.random = random.Random(seed)
        self.format = self.pick("json", *SCHEMAS)
        self.secret, self.shape, self.key, self.is_event = "items.code", ROW, None, False
        self.dialect = self.pick("oracle", "kafka")
        code = self.pick("$item.code", "sha256($item.code)")
        parent = self.pick({}, *[{"extract": {"id": "id", "name": "name"}}] * 2)
        child = self.pick({}, {"extract": {"id": "id", "code": code, "n": "$index"}})
        self.transforms = [
            self.pick({"mask_field": "code"}, {"replace_field": {"exclude": "code"}})
        ]
        if "extract" in child and code != "$item.code":
            self.transforms = []
        if not parent:
            self.transforms += self.pick([], [{"replace_field": {"exclude": "items"}}])
        routes = [parent | {"continue": True}, child | {"for_each": "items"}]
        if self.dialect == "oracle":
            routes[1]["table"] = "items"
        self.sections = {"routes": routes}

    def sink(self):
        sink = super().sink()
        return sink | (
            {"payload": self.chance(0.1)} if "payload" in sink else {"topic": "${route}"}
        )

    def spec(self):
        for route, name in zip(self.sections["routes"], ["parents", "children"], strict=True):
            route["name"] = name
        return super().spec()


def test_a_marker_stays_hidden_in_items(kspec, db):
    outcomes = [run(kspec, db, WithItems(kspec, seed), "tcc") for seed in range(SEEDS // 3)]
    refusals = [each for each in outcomes if each]
    for refusal in refusals:
        assert LEAK.search(refusal), f"refused for another reason\n{refusal}"
    assert 0 < len(refusals) < len(outcomes) / 2
