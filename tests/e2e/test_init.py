"""`kspec init`: from a topic to a spec, and with that spec to a filled table."""

import json
import sqlite3
import struct
from decimal import Decimal

import pytest
import yaml

from tests.support import change_events, specs
from tests.support.apicurio_stand_in import ApicurioStandIn
from tests.support.avro import record
from tests.support.glue import Glue
from tests.support.kafka import PASSWORD
from tests.support.process import LOOPBACK, free_port, unique
from tests.support.protobuf import protobuf_serializer
from tests.support.registry import Registry

COMPACT = {"cleanup.policy": "compact"}
NOON = 1717243200000


@pytest.fixture
def fill(kspec):
    """The two commands. Returns the spec's text."""

    def commands(topic, *flags, **options):
        path = kspec.folder / f"{unique('spec')}.yaml"
        written = kspec("init", topic, "-o", path, *flags, **options)
        assert "warning" not in written.stderr
        kspec("run", path, "--until-end", **options)
        return path.read_text()

    return commands


@pytest.fixture
def compacted(kafka):
    return kafka.create_topic(config=COMPACT)


def rows(db, table, columns="*"):
    return db.text(f'SELECT {columns} FROM "{table}" ORDER BY 1')


def types(db, table):
    query = "SELECT column_name, udt_name FROM information_schema.columns WHERE table_name = %s"
    return dict(db.query(query, [table]))


def send(producer, topic, *records):
    for key, value in records:
        producer.send(topic, value, key=key)
    producer.flush()


def comments(text):
    return " ".join(line.strip("# ") for line in text.splitlines() if line.strip().startswith("#"))


# The topics of specs/.


def example(schema, named):
    """A value of an Avro schema, with nothing null or empty in it."""
    if isinstance(schema, list):
        return example(next(branch for branch in schema if branch != "null"), named)
    if isinstance(schema, str):
        plain = {"string": "2020-03-27T23:53:37Z", "bytes": b"\1", "boolean": True}
        name = schema.rpartition(".")[2]
        return example(named[name], named) if name in named else plain.get(schema, 1)
    if schema.get("logicalType") == "decimal":
        return Decimal(1).scaleb(-schema.get("scale", 0))
    if schema.get("connect.name") == "io.debezium.data.Json":
        return "{}"
    if schema["type"] == "array":
        return [example(schema["items"], named)]
    if schema["type"] == "enum":
        return schema["symbols"][0]
    if schema["type"] != "record":
        return example(schema["type"], named)
    named[schema["name"].rpartition(".")[2]] = schema
    value = {field["name"]: example(field["type"], named) for field in schema["fields"]}
    return value | {"op": "c", "before": None} if "after" in value else value


SCHEMALESS = {
    "fleet-tracker": [("IC 21", {"id": "IC 21", "route": 66, "lat": 52.379, "lon": 4.9})],
    "hourly-sales": [(b"tea" + struct.pack(">q", NOON + n * 3600000), "3,9.60") for n in (0, 1)],
    "json-event-store": [
        ("7", {"at": "2020-03-27T23:53:37Z", "order": {"id": 7, "customer": {"id": "ann"}}}),
        ("7", {"type": "PAID", "at": "2020-03-27T23:54:00Z", "payment": {"ref": "r1"}}),
    ],
    "json-to-avro": [(None, {"id": 7, "placed": "2020-03-28T01:53:37+02:00", "tags": ["a"]})],
}


def source_of(name):
    return yaml.safe_load(specs.spec(name).read_text())["source"]


def produce_like(producer, registry, name, written, topic):
    """Returns how many records that were."""
    if name in SCHEMALESS:
        send(producer, topic, *SCHEMALESS[name])
        return len(SCHEMALESS[name])
    source = source_of(name)
    strategy = source["value"]["strategy"] if isinstance(source["value"], dict) else "topic"
    schemas = {
        path.name: json.loads(path.read_text())
        for path in sorted(specs.spec(name).parent.glob(f"{written}-*.avsc"))
    }
    key = {"key": "7"} if "key" in source else {}
    if schema := schemas.pop(f"{written}-key.avsc", None):
        key = {"key": example(schema, {}), "key_serializer": producer.avro(schema)}
    for schema in schemas.values():
        if written == "oracle-amounts":  # fastavro refuses its scale, so these bytes are its own
            id_ = registry.register(f"{topic}-value", json.dumps(schema))
            producer.send(topic, struct.pack(">bi", 0, id_) + bytes(len(schema["fields"])))
            continue
        producer.send(topic, example(schema, {}), producer.avro(schema, strategy=strategy), **key)
    producer.flush()
    return len(schemas)


@pytest.mark.parametrize(
    ("name", "written"),
    [(name, topic) for name in specs.names() for topic in source_of(name)["topics"]],
)
def test_the_topic_of_every_pipeline(fill, kafka, producer, registry, db, name, written):
    topic = kafka.create_topic(unique(written))
    count = produce_like(producer, registry, name, written, topic)
    assert "errors" not in yaml.safe_load(fill(topic))
    query = "SELECT tablename FROM pg_tables WHERE starts_with(tablename, %s)"
    assert sum(db.count(table) for (table,) in db.query(query, [topic])) == count


# Schemaless JSON.

MEMBERS = {
    "flag": (["true", "false"], "bool", ["t", "f"]),
    "count": (["9007199254740993", "-1"], "int8", None),
    "huge": (["1", "9223372036854775808"], "numeric", None),
    "price": (["2", "0.10000000000000000001"], "numeric", None),
    "round": (["2.0", "3.0"], "numeric", None),
    "zip": (['"007"', '"12"'], "text", ["007", "12"]),
    "epoch": ([f"{NOON}", f"{NOON + 1}"], "int8", None),
    "day": (['"2024-06-01"', "null"], "date", ["2024-06-01", None]),
    "no_day": (['"2024-06-01"', '"2024-02-30"'], "text", ["2024-06-01", "2024-02-30"]),
    "local": (['"2024-06-01T12:00:00"', "null"], "timestamp", ["2024-06-01 12:00:00", None]),
    "utc": (
        ['"2024-06-01T12:00:00.5Z"', "null"],
        "timestamptz",
        ["2024-06-01 12:00:00.5+00", None],
    ),
    "offset": (
        ['"2024-06-01T12:00:00+02:00"', "null"],
        "text",
        ["2024-06-01T12:00:00+02:00", None],
    ),
    "nanos": (
        ['"2024-06-01T12:00:00.123456789Z"'] * 2,
        "text",
        ["2024-06-01T12:00:00.123456789Z"] * 2,
    ),
    "either": (["5", '"5"'], "jsonb", None),
    "nested": (['{"a": 1.50}', "[1]"], "jsonb", None),
    "unknown": (["null", "null"], "jsonb", [None, None]),
    "e.mail `${HOME}`: #": (['"a"', '"b"'], "text", ["a", "b"]),
}


def test_types_lose_nothing(fill, producer, topic, db):
    for n in (0, 1):
        members = [f'"{name}": {given[n]}' for name, (given, *_) in MEMBERS.items()]
        producer.send(topic, f'\ufeff{{"n": {n}, {", ".join(members)}}}\r\n')
    producer.flush()
    said = comments(fill(topic))
    assert types(db, topic) == {"n": "int8"} | {name: each[1] for name, each in MEMBERS.items()}
    db.execute("SET TIME ZONE UTC")
    for name, (given, _, stored) in MEMBERS.items():
        assert [value for _, value in rows(db, topic, f'n, "{name}"')] == (stored or given), name
    assert "does not say its unit. If it counts milliseconds" in said
    assert "name no zone" in said
    assert "Only null was seen" in said


def test_the_comment_on_an_epoch_works(kspec, producer, topic, db):
    send(producer, topic, (None, {"at": NOON // 1000}))
    text = kspec("init", topic).stdout
    transform = comments(text).split("add the transform `")[1].split("`")[0]
    kspec("run", kspec.spec(f"{text}transforms: [{transform}]"), "--until-end")
    assert rows(db, topic) == [("2024-06-01 12:00:00",)]


@pytest.mark.parametrize(
    "values",
    [
        [{f"user-s3cret-{n}": n} for n in range(20)],
        [[1], {"a": 2}],
        [{"": 1}, {"a": 2}],
        [{"xmin": 1}],
    ],
    ids=["names are data", "no objects", "no name", "a name that the database keeps"],
)
def test_what_fits_no_columns_is_stored_whole(fill, producer, topic, db, values):
    send(producer, topic, *[("k", value) for value in values])
    assert "s3cret" not in fill(topic)
    assert db.query(f'SELECT record_key, payload FROM "{topic}"') == [("k", v) for v in values]


def test_a_sample_has_both_ends_of_each_partition(fill, kafka, producer, db):
    topic = kafka.create_topic(partitions=3)
    for partition in (0, 2):
        extras = {0: {f"old{partition}": 1}, 25: {"unseen": 1}, 49: {f"new{partition}": 1}}
        values = [{"payload": n} | extras.get(n, {}) for n in range(50)]
        producer.produce(topic, values, partition=partition)
    assert "a sample of 20 records" in fill(topic, "--records", 20)
    assert set(types(db, topic)) == {"payload", "old0", "old2", "new0", "new2", "payload_"}
    assert db.value(f"""SELECT count(*) FROM "{topic}" WHERE payload_ ? 'unseen'""") == 2


def test_bad_records_become_dead_letters(kspec, producer, topic, db):
    send(
        producer,
        topic,
        *[(None, value) for value in [{"a": "x"}, b"\xff", {"a": "\0"}, {"a": "y"}]],
    )
    assert "2 of 4 sampled records cannot" in kspec("init", topic, "-o", "a.yaml").stderr
    kspec("run", "a.yaml", "--until-end")
    assert (rows(db, topic), db.count(f"{topic}_rejected")) == ([("x",), ("y",)], 2)


# Keys, and other formats.


@pytest.mark.parametrize(
    ("keys", "column", "stored"),
    [
        (["a", "b"], "record_key", "a"),
        ([struct.pack(">q", n) for n in (NOON, 2**24)], "record_key", str(NOON)),
        ([struct.pack(">i", n) for n in (-1, 2)], "record_key", "-1"),
        ([struct.pack(">d", n) for n in (1.5, 2)], "record_key", "\\x3ff8000000000000"),
        ([{"shop": "a", "id": n} for n in (1, 2)], "id", "1"),
        ([{"n": n} for n in (7, 8)], "record_key", '{"n": 7}'),
        ([{"n": 7, "m": m} for m in (1, 2)], "record_key", '{"n": 7, "m": 1}'),
    ],
    ids=["string", "int64", "int32", "not an integer", "json", "differs", "differs in part"],
)
def test_a_compacted_topic_is_an_upsert(fill, producer, compacted, db, keys, column, stored):
    kept, gone = keys
    send(producer, compacted, (kept, {"n": 1}), (gone, {"n": 2}), (kept, {"n": 3}), (gone, None))
    fill(compacted)
    assert rows(db, compacted, f"{column}, n") == [(stored, "3")]


@pytest.mark.parametrize(("key", "columns"), [("7", {"id"}), ("8", {"id", "record_key"})])
def test_a_key_is_stored_unless_the_value_has_it(fill, producer, topic, db, key, columns):
    send(producer, topic, (key, {"id": 7}), (key, None))
    assert "Tombstones are skipped" in comments(fill(topic))
    assert set(types(db, topic)) == columns


def test_sessions(fill, producer, topic, db):
    keys = [b'{"id": 1}' + struct.pack(">qq", NOON + n, NOON) for n in (0, 0, 1000)]
    send(producer, topic, *[(key, {"n": n}) for n, key in enumerate(keys)])
    fill(topic)
    assert rows(db, topic, "n, id, extract(second FROM window_end)::int") == [
        ("1", "1", "0"),
        ("2", "1", "1"),
    ]


@pytest.mark.parametrize(
    ("values", "stored"),
    [
        (["Well, no", "Yes, sir"], [("Well, no",), ("Yes, sir",)]),
        (['007;"a;b";1,5\r\n', "8;;2,5"], [("007", "a;b", "1,5"), ("8", None, "2,5")]),
        ([b"\x08\x96\x01", "text"], [("\\x089601",), ("\\x74657874",)]),
        (["1.0", "true"], [("1.0",), ("true",)]),
    ],
    ids=["text", "csv", "bytes", "bare JSON"],
)
def test_values_without_fields(fill, producer, topic, db, values, stored):
    send(producer, topic, *[("k", value) for value in values])
    fill(topic)
    columns = ", ".join(sorted(set(types(db, topic)) - {"record_key"}))
    assert rows(db, topic, f"{columns}, record_key") == [(*row, "k") for row in stored]


PROTO = (
    'syntax = "proto3"; package shop; message Other { bool b = 1; } message Order { int64 id = 1; }'
)
JSON_SCHEMA = {"title": "Order", "type": "object", "properties": {"id": {"type": "integer"}}}


@pytest.mark.parametrize("kind", ["protobuf", "json_schema", "header", "record", "mirrored"])
def test_schemas_in_the_registry(fill, kafka, producer, registry, compacted, db, kind):
    schema = record("Order", id="long")
    serializer = {
        "protobuf": lambda: protobuf_serializer(registry, PROTO, "shop.Order"),
        "json_schema": lambda: producer.json_schema(JSON_SCHEMA),
        "header": lambda: producer.avro(schema, framing="header"),
        "record": lambda: producer.avro(schema, strategy="record"),
        "mirrored": lambda: producer.avro(schema),
    }[kind]()
    for n in (1, 2, 1):
        producer.send(compacted, {"id": n}, serializer, key={"id": n}, key_serializer=serializer)
    producer.flush()
    topic = compacted
    if kind == "mirrored":
        topic = kafka.create_topic(f"east.{compacted}", config=COMPACT)
        send(producer, topic, *[(each.key(), each.value()) for each in kafka.consume(compacted)])
    fill(topic)
    assert rows(db, topic) == [("1",), ("2",)]


@pytest.mark.parametrize("old_is_there", [False, True])
def test_versions_that_fit_no_one_table(fill, producer, registry, topic, db, old_is_there):
    old = record(id="boolean")
    registry.register(f"{topic}-value", json.dumps(old))
    producer.produce(topic, [{"id": True}] * old_is_there, producer.avro(old))
    producer.produce(topic, [{"id": 1}], producer.avro(record(id="long")))
    fill(topic)
    assert rows(db, topic) == ([('{"id": 1}',), ('{"id": true}',)] if old_is_there else [("1",)])


@pytest.mark.parametrize("framing", ["eight bytes", "four bytes", "header"])
def test_apicurio(fill, kspec, producer, compacted, db, framing):
    def framed(part, version, body):
        if framing == "header":
            return body, [(f"apicurio.{part}.globalId", struct.pack(">q", version.global_id))]
        if framing == "four bytes":
            return struct.pack(">bi", 0, version.content_id) + body, []
        return struct.pack(">bq", 0, version.global_id) + body, []

    with ApicurioStandIn() as apicurio:
        kspec.env["SCHEMA_REGISTRY_URL"] = apicurio.own_url
        keys = apicurio.add(f"{compacted}-key", record("Key", id="long"))
        values = apicurio.add(compacted, record(id="long", n="long"))
        for body in (b"\2\2", b"\4\2", b"\2\6"):
            (key, first), (value, second) = (
                framed("key", keys, body[:1]),
                framed("value", values, body),
            )
            producer.send_bytes(compacted, value, key=key, headers=first + second)
        producer.flush()
        value = yaml.safe_load(fill(compacted))["source"]["value"]
    assert value == {"format": "avro", "framing": "apicurio", "strategy": "bare_topic"}
    assert rows(db, compacted) == [("1", "3"), ("2", "1")]


def test_an_apicurio_id_of_two_meanings_is_not_guessed(kspec, fill, producer, topic, db):
    with ApicurioStandIn() as apicurio:
        kspec.env["SCHEMA_REGISTRY_URL"] = apicurio.own_url
        for artifact, name in [("other", "a"), (f"{topic}-value", "a"), (f"{topic}-value", "b")]:
            apicurio.add(artifact, record(**{name: "long"}))
        send(producer, topic, (None, struct.pack(">bi", 0, 2) + b"\2"))
        assert "id_type" in kspec("init", topic, expect=1).stderr
        registry = {"url": "${SCHEMA_REGISTRY_URL}", "id_type": "content"}
        base = kspec.spec({"source": {"registry": registry}})
        kspec("init", topic, "--extends", base, "-o", "a.yaml")
        kspec("run", "a.yaml", "--until-end")
    assert rows(db, topic, "b") == [("1",)]


@pytest.mark.parametrize(
    ("name", "schema", "format_", "body", "home"),
    [
        ("%s", record(id="long"), "AVRO", b"\2", "default-registry"),
        ("%s-value", JSON_SCHEMA, "JSON", b'{"id": 1}', "default-registry"),
        ("named-by-its-producer", PROTO, "PROTOBUF", b"\0\x08\1", "shop"),
    ],
    ids=["avro", "json_schema", "protobuf"],
)
def test_glue(fill, kspec, producer, topic, db, schema, format_, body, home, name):
    with Glue() as glue:
        kspec.env |= glue.env | {"GLUE_REGISTRY": home if home == "shop" else None}
        version = glue.add(name.replace("%s", topic), schema, format_, home)
        send(producer, topic, (None, version.frame(body)), (None, version.frame(body, True)))
        assert "framing: glue" in fill(topic)
    assert rows(db, topic, "id") == [("1",), ("1",)]


def test_an_empty_topic_in_glue(kspec, topic):
    with Glue() as glue:
        glue.add(topic, record(id="long"))
        base = kspec.spec({"source": {"glue": "default-registry"}})
        assert "framing: glue" in kspec("init", topic, "--extends", base, env=glue.env).stdout


# Change events.


def change(op, id_, name=None):
    row = {"id": id_, "name": name or "", "born": "2024-06-01" if name else ""}
    sides = {"before": row, "after": None} if op == "d" else {"before": None, "after": row}
    return sides | {"op": op, "source": {"table": "people"}, "ts_ms": NOON}


@pytest.mark.parametrize("key", ['{"id": %d}', "Struct{id=%d}"])
def test_schemaless_changes_make_a_replica(fill, producer, topic, db, key):
    events = [(1, change("r", 1, "a")), (2, change("c", 2, "b")), (1, change("u", 1, "c"))]
    events += [(2, change("d", 2)), (2, None)]
    send(producer, topic, *[(key % id_, event) for id_, event in events])
    assert "errors" not in yaml.safe_load(fill(topic))
    assert rows(db, topic, "id, name, born + 1") == [("1", "c", "2024-06-02")]


@pytest.mark.parametrize("name", ["after", "xmin"])
@pytest.mark.parametrize("key", ['{"id": %d}', "%d"])
def test_changes_that_fit_no_columns(fill, producer, topic, db, key, name):
    events = [{"op": "c", "before": None, "after": {"id": n, name: 5}} for n in (1, 2)]
    events.append({"op": "d", "before": {"id": 1}, "after": None})
    send(producer, topic, *[(key % n, event) for n, event in zip((1, 2, 1), events, strict=True)])
    fill(topic)
    stored = [payload for (payload,) in db.query(f'SELECT payload FROM "{topic}"')]
    assert stored == (events if key == "%d" else [{"id": 2, name: 5}])


def test_changes_without_keys(fill, producer, topic, db):
    gone = change("d", 1, "a")
    send(producer, topic, *[(None, e) for e in [change("c", 1, "a"), change("c", 2, "b"), gone]])
    fill(topic)
    assert rows(db, topic, "id") == [("2",)]


@pytest.mark.parametrize(("has_keys", "ids"), [(True, ["2"]), (False, ["1", "1", "2"])])
def test_flattened_changes(fill, producer, topic, db, has_keys, ids):
    values = [{"id": n, "__deleted": gone} for n, gone in [(1, "false"), (2, "false"), (1, "true")]]
    send(producer, topic, *[({"id": value["id"]} if has_keys else None, value) for value in values])
    fill(topic)
    assert [id_ for (id_,) in rows(db, topic, "id")] == ids


def test_changes_in_envelopes(fill, producer, topic, db):
    change_events.send(producer, topic, [1, 2, 1])
    producer.flush()
    fill(topic)
    assert rows(db, topic) == [("1", "row 1"), ("2", "row 2")]


@pytest.mark.parametrize("ids", [[1, 2], [{"$oid": "a" * 24}, {"$oid": "b" * 24}]])
def test_documents(fill, producer, topic, db, ids):
    event = {"op": "c", "source": {"collection": "people"}}
    keys = [{"id": json.dumps(id_)} for id_ in ids]
    documents = [event | {"after": json.dumps({"_id": id_, "n": 5})} for id_ in ids]
    send(
        producer,
        topic,
        *zip(keys, documents, strict=True),
        (keys[0], event | {"op": "d", "after": None}),
    )
    assert "errors" not in yaml.safe_load(fill(topic))
    assert rows(db, topic, "payload->>'n'") == [("5",)]


# Databases and logins.


@pytest.mark.parametrize("url", [None, "shop.db"])
def test_sqlite(fill, kspec, producer, compacted, url):
    send(producer, compacted, ("k", {"id": 1, "price": 1.25, "at": "2024-06-01T12:00:00Z"}))
    fill(compacted, env={"DATABASE_URL": url, "SCHEMA_REGISTRY_URL": None})
    with sqlite3.connect(kspec.folder / (url or f"{compacted}.db")) as file:
        stored = file.execute(f'SELECT id, price, at FROM "{compacted}"').fetchall()
    assert stored == [(1, "1.25", "2024-06-01 12:00:00")]


def test_mysql_and_a_long_name(fill, kafka, producer, mysql_db):
    topic = kafka.create_topic(unique("t").ljust(80, "x"), config=COMPACT)
    send(producer, topic, *[(key, {"price": 1.25, "tags": []}) for key in ("a", "A", "a")])
    fill(topic)
    assert mysql_db.query(f"SELECT price FROM `{topic[:64]}`") == [(Decimal("1.25"),)] * 2


def test_a_login_comes_from_a_base(kspec, kafka, producer, topic, db):
    send(producer, topic, ({"id": 1}, change("c", 1, "ann")), ({"id": 2}, change("c", 2, "bo")))
    login = kafka.secure_properties | {"sasl.password": "${file:password}"}
    source = {"brokers": kafka.secure_brokers, "properties": login, "topics_regex": "x"}
    source["value"] = {"format": "avro", "strategy": "topic_record"}
    base = {"source": source, "transforms": [{"mask_field": "name"}]}
    kspec.write("shared/password", PASSWORD).with_name("Common.YML").write_bytes(
        yaml.safe_dump(base).replace("\n", "\r\n").encode("utf-8-sig")
    )
    spec = kspec.write("sales/people.yaml", "")
    flags = ["-o", spec, "--extends", "shared/Common.YML"]
    kspec("init", topic, *flags, env={"KAFKA_BROKERS": None})
    assert yaml.safe_load(spec.read_text())["extends"] == "../shared/Common.YML"
    assert "s3cret" not in spec.read_text()
    kspec("run", spec, "--until-end")
    assert rows(db, topic, "id, name") == [("1", ""), ("2", "")]

    kspec.write("shared/password", "wrong")
    assert "refused the login" in kspec("init", topic, *flags, "--force", expect=3).stderr


def test_no_secret_and_no_group(kspec, kafka, topic, db):
    with Registry(basic=("me", "registry-s3cret")) as registry:
        registry.register(f"{topic}-value", json.dumps(record(id="long")))
        url = registry.url.replace("://", "://me:registry-s3cret@")
        text = kspec("init", topic, env={"SCHEMA_REGISTRY_URL": url}).stdout
        kspec("build", kspec.spec(text), "--emit", "c", env={"SCHEMA_REGISTRY_URL": url})
    assert "from the registry" in text
    assert "s3cret" not in text
    assert LOOPBACK not in text
    assert db.query("SELECT * FROM pg_tables WHERE schemaname = 'public'") == []
    groups = kafka.admin.list_consumer_groups().result().valid
    assert "kspec-survey" not in [group.group_id for group in groups]


# What goes wrong.


def test_nothing_to_look_at(kspec, producer, topic):
    def failure(name):
        return kspec("init", name, "-o", "a.yaml", expect=1).stderr

    assert f'has no topic {topic.upper()}\nhelp: did you mean "{topic}"?' in failure(topic.upper())
    assert f"topic {topic} is empty" in failure(topic)
    send(producer, topic, ("k", None))
    assert "has only tombstones" in failure(topic)
    assert not (kspec.folder / "a.yaml").exists()


def test_unreachable_services(kspec, producer, registry, topic):
    closed = f"{LOOPBACK}:{free_port()}"
    stderr = kspec("init", topic, env={"KAFKA_BROKERS": closed}, expect=3).stderr
    assert "cannot reach Kafka" in stderr
    assert "--extends" in stderr
    producer.produce(topic, [{"id": 1}], producer.avro(record(id="long")))
    stderr = kspec("init", topic, env={"SCHEMA_REGISTRY_URL": None}, expect=1).stderr
    assert "SCHEMA_REGISTRY_URL is not set" in stderr
    registry.fail(401)
    assert "401" in kspec("init", topic, expect=3).stderr


def test_the_wrong_registry(kspec, producer, topic):
    send(producer, topic, (None, b"\0\0\0\0\7\2"))
    assert (
        "but the schema registry has no schema with id 7" in kspec("init", topic, expect=1).stderr
    )


def test_a_spec_that_cannot_run_is_written_with_its_errors(kspec, producer, topic):
    send(producer, topic, (None, {"id": 1}))
    kspec.write("common.yaml", "transforms: [keep_if: nothing(id)]")
    stderr = kspec("init", topic, "-o", "a.yaml", "--extends", "common.yaml", expect=1).stderr
    assert stderr.startswith("common.yaml:1:")
    assert "needs mending" in stderr
    assert (kspec.folder / "a.yaml").exists()


@pytest.mark.parametrize(
    ("words", "env", "code", "message"),
    [
        (["t"], {}, 1, "KAFKA_BROKERS is not set"),
        (["t", "-o", "mine.yaml"], {}, 1, "mine.yaml exists"),
        (["t", "-o", "no/a.yaml"], {}, 1, "cannot write no/a.yaml"),
        (["t", "--extends", "no.yaml"], {}, 1, "cannot read no.yaml"),
        (["t", "--extends", "mine.yaml"], {}, 1, "mine.yaml:1:7: error[K0001]"),
        (["t", "--extends", "typo.yaml"], {}, 1, "typo.yaml:1:10: error[K0010]"),
        (["t", "--extends", "topic.yaml"], {}, 1, "the dialect kafka has none"),
        (["t"], {"DATABASE_URL": "sqlite:///a.db"}, 1, "DATABASE_URL is not the plain path"),
        (["t"], {"DATABASE_URL": "DSN=a;PWD=s3cret"}, 1, "name that with --dialect"),
        (["t", "--dialect", "kafka"], {}, 2, "--dialect takes"),
        (["t", "--records", "0"], {}, 2, "--records takes"),
        (["orders.*"], {}, 2, "no topic can be named"),
        ([], {}, 2, "init takes one TOPIC"),
    ],
)
def test_slips(kspec, words, env, code, message):
    kspec.write("mine.yaml", "sink: [a")
    kspec.write("typo.yaml", "source: {propertes: {}}")
    kspec.write("topic.yaml", "sink: {dialect: kafka}")
    assert message in kspec("init", *words, env=env, expect=code).stderr
    assert (kspec.folder / "mine.yaml").read_text() == "sink: [a"
