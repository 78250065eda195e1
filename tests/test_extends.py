"""`extends`: what merges, whose paths and mistakes they are, and which files are specs."""

import json
import sqlite3

import jsonschema
import pytest
import yaml

from tests.support.avro import record

COMMON = """\
source:
  brokers: ${KAFKA_BROKERS}
  value: {format: json, fields: {id: int64, name: string}}
sink:
  dialect: sqlite
  url: shop.db
  create: true
"""
OWN = "extends: common.yaml\nsource: {topics: orders}\n"
TEA = {"id": 1, "name": "tea"}


def writes(kspec, spec, *values):
    lines = "".join(json.dumps({"value": value}) + "\n" for value in values or [TEA])
    run = kspec("run", spec, "--input", "-", "--dry-run", "--log-level", "warn", stdin=lines)
    return [json.loads(line) for line in run.stdout.splitlines()]


def merged(kspec, base, own, *values):
    kspec.write("common.yaml", COMMON + base)
    kspec.write("middle.yaml", OWN)
    return writes(kspec, kspec.write("orders.yaml", "extends: middle.yaml\n" + own), *values)


@pytest.mark.parametrize(
    ("base", "own", "row"),
    [
        ("", "", TEA),
        ("", "source: {value: {fields: {id: decimal, n: int32}}}", TEA | {"n": None}),
        ("", "source: {value: {fields: {name: null}}}", {"id": 1}),
        ("transforms: [mask_field: name]", "", {"id": 1, "name": ""}),
        ("transforms: [mask_field: name]", "transforms:", {"id": 1, "name": ""}),
        ("transforms: [mask_field: name]", "transforms: ~", TEA),
        ("transforms: {sql: SELECT id}", "replaces: transforms\ntransforms: {flatten: }", TEA),
        ("transforms: {sql: SELECT id}", "transforms: [inherited, sql: SELECT id AS n]", {"n": 1}),
        ("transforms: {sql: SELECT id}", "transforms: [sql: SELECT id]", {"id": 1}),
        (
            "transforms: [mask_field: name]",
            "replaces: transforms\ntransforms: [replace_field: {exclude: name}]",
            {"id": 1},
        ),
        ("", "transforms: [inherited, sql: SELECT id]", {"id": 1}),
        ("routes: [extract: {a: id}]", "replaces: routes\nroutes: [extract: {b: id}]", {"b": 1}),
        (
            "routes: [extract: {a: id}]",
            "routes: [{when: id = 2, drop: true}, inherited]",
            {"a": 1},
        ),
    ],
)
def test_maps_merge_and_the_rest_is_replaced(kspec, base, own, row):
    assert [write["row"] for write in merged(kspec, base, own)] == [row]


@pytest.mark.parametrize(
    ("base", "own"),
    [
        ("transforms: {mask_field: {fields: 'id, name'}}", "transforms: [mask_field: id]"),
        ("transforms: [mask_field: name]", "transforms: [{mask_field: name, part: key}]"),
        ("transforms: [replace_field: {blacklist: [name]}]", "transforms: [flatten]"),
        ("transforms:\n- sql: SELECT *, MD5 (trim(name)) AS name", "transforms: [flatten]"),
        ("transforms:\n- sql: SELECT id, hmac_sha256('${K}', `name`) AS h", "transforms: []"),
        ("transforms:\n- sql: SELECT *, '***' as name", "transforms: [sql: SELECT name]"),
        ("routes: [extract: {n: 'left($value.name, 1)'}]", "routes: [when: id > 0]"),
        ("transforms: [mask_field: name]", "transforms: [keep_if: name IS NOT NULL]"),
        ("transforms: [mask_field: name]", "transforms: [{mask_field: name, when: id = 2}]"),
        ("transforms: [mask_field: name]", "transforms: []"),
        ("transforms: [mask_field: name]", "replaces: routes\ntransforms: [flatten]"),
        ("transforms: [replace_field: {include: id}]", "transforms: [flatten]"),
        ("transforms: [keep_if: id = 2]", "transforms: [flatten]"),
    ],
)
def test_what_a_base_holds_back_is_not_lost_by_a_slip(kspec, base, own):
    kspec.write("common.yaml", COMMON + base)
    kspec.write("other.yaml", own)
    for text in (OWN + own, OWN.replace("common.yaml", "[common.yaml, other.yaml]")):
        stderr = kspec("check", kspec.write("orders.yaml", text), expect=1).stderr
        assert "error[K0042]" in stderr and "common.yaml" in stderr


def test_replaces_holds_only_for_its_own_file(kspec):
    kspec.write("common.yaml", COMMON + "replaces: transforms\ntransforms: [mask_field: name]")
    spec = kspec.write("orders.yaml", OWN + "transforms: [flatten]")
    assert "error[K0042]" in kspec("check", spec, expect=1).stderr


def test_a_conflict_with_an_inherited_key(kspec):
    kspec.write("common.yaml", COMMON + "errors: {action: dead_letter, table: rejected}")
    spec = kspec.write("orders.yaml", OWN + "errors: {topic: rejected}")
    assert "set an inherited key to null" in kspec("check", spec, expect=1).stderr
    kspec("check", kspec.write("orders.yaml", OWN + "errors: {topic: rejected, table: null}"))


def test_a_shorthand_merges_as_its_mapping(kspec):
    written = merged(kspec, "errors: skip", "errors: {max_consecutive: 5}", {"id": "x"}, TEA)
    assert [write["row"] for write in written] == [TEA]


def test_two_spellings_are_one_option(kspec):
    (write,) = merged(kspec, "  keys.from: kafka", "sink: {keys_from: value}")
    assert write["row"] == TEA
    twice = kspec.write("twice.yaml", OWN + "sink: {keys_from: value, keys.from: value}")
    assert "error[K0004]" in kspec("check", twice, expect=1).stderr


@pytest.mark.parametrize(
    ("fields", "row"),
    [("{id: string}", {"id": "1", "name": "2"}), ("{name: int8, id: int8}", {"name": 1, "id": 2})],
)
def test_the_order_of_columns(kspec, fields, row):
    (write,) = merged(kspec, "", f"source: {{value: {{format: csv, fields: {fields}}}}}", "1,2")
    assert write["row"] == row


def test_a_file_that_is_reached_twice_counts_once(kspec):
    kspec.write("common.yaml", COMMON + "  table: common\n  identifiers: lower")
    kspec.write("a.yaml", OWN + "sink: {table: a, identifiers: keep}")
    kspec.write("b/b.yaml", "extends: ../common.yaml\nsink: {identifiers: upper}")
    (write,) = writes(kspec, kspec.write("orders.yaml", "extends: [a.yaml, b/b.yaml]"))
    assert write["table"] == "A"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_people_save_them(kspec, encoding):
    for name, text in [
        ("Common.YML", COMMON),
        ("Orders.YAML", OWN.replace("common.yaml", "Common.YML")),
    ]:
        (kspec.folder / name).write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert writes(kspec, "Orders.YAML")[0]["row"] == TEA
    assert kspec("check", ".").stdout == "./Orders.YAML: ok, 1 schema version\n"


def test_paths_belong_to_their_file(kspec):
    kspec.write(
        "shared/schemas/order.proto", 'import "id.proto"; message O { optional Id id = 1; }'
    )
    kspec.write("shared/id.proto", "message Id { optional int64 n = 1; }")
    for folder in ("shared", "sales"):
        kspec.write(f"{folder}/label", folder)
    kspec.write(
        "shared/common.yaml",
        """
        source:
          brokers: b
          value: {format: protobuf, schema: schemas/order.proto}
        routes: [extract: {n: id.n, theirs: "'${UNSET:-${file:label}}'"}]
        sink: {dialect: sqlite, url: "${FILE}", table: "${file:label}", create: true}
        """,
    )
    spec = kspec.write(
        "sales/orders.yaml",
        """
        extends: ../shared/common.yaml
        source: {topics: orders}
        transforms: [insert_field: {static_field: ours, static_value: "${file:label}"}]
        """,
    )
    kspec("run", spec, "--input", "-", stdin='{"value": {"id": {"n": 7}}}', env={"FILE": "shop.db"})
    with sqlite3.connect(kspec.folder / "shared/shop.db") as file:
        assert file.execute("SELECT * FROM shared").fetchall() == [(7, "shared", "sales")]


def test_a_mistake_is_shown_in_its_file(kspec):
    kspec.write("common.yaml", COMMON + "  mode: upsert")
    kspec.write("sales/orders.yaml", OWN.replace("common", "../common"))
    stderr = kspec("check", "sales/orders.yaml", expect=1).stderr
    assert stderr.startswith("common.yaml:8:9: error[K0011]")
    assert "\nnote: as part of sales/orders.yaml\n" in stderr
    (found,) = json.loads(kspec("check", "sales", "--format", "json", expect=1).stdout)
    assert (found["file"], found["line"]) == ("common.yaml", 8)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, "a.yaml:1:10: error[K0040]: cannot read b.yaml: No such file"),
        ({"b.yaml/c.txt": ""}, "a.yaml:1:10: error[K0040]: cannot read b.yaml: Is a directory"),
        ({"b.yaml": "sink: [a"}, "b.yaml:1:7: error[K0001]"),
        ({"b.yaml": "extends: {a: b}"}, "b.yaml:1:1: error[K0012]"),
        ({"b.yaml": "extends: ${BASE}"}, "b.yaml:1:10: error[K0021]"),
        (
            {"b.yaml": "extends: ./b.yaml"},
            "error[K0041]: this makes a cycle: b.yaml extends b.yaml",
        ),
        ({"b.yaml": "extends: a.yaml"}, "a.yaml extends b.yaml extends a.yaml"),
        (
            {f"{'b' * n}.yaml": f"extends: {'b' * (n + 1)}.yaml" for n in range(1, 70)},
            "error[K0006]: the spec extends more than 64 files",
        ),
    ],
)
def test_broken_bases(kspec, files, expected):
    for name, text in (files | {"a.yaml": "extends: b.yaml"}).items():
        kspec.write(name, text)
    assert expected in kspec("check", "a.yaml", expect=1).stderr
    kspec("check", ".", expect=1)


def test_a_folder_has_only_whole_specs(kspec):
    kspec.write("common.yaml", COMMON)
    kspec.write("orders.yaml", OWN)
    kspec.write("refill.yaml", "extends: orders.yaml\nsink: {table: again}")
    for command in ("check", "lock", "test"):
        assert "common" not in kspec(command, ".").stdout
    assert sorted(path.name for path in kspec.folder.glob("*.lock")) == [
        "orders.lock",
        "refill.lock",
    ]
    assert kspec("check", "common.yaml", "orders.yaml").stdout.count(": ok") == 1

    kspec.write("forgotten.yaml", COMMON)
    assert "forgotten.yaml:1:1: error[K0011]" in kspec("check", ".", expect=1).stderr


def test_a_changed_base_makes_a_lock_stale(kspec, registry):
    for subject in ("orders-key", "orders-value"):
        registry.register(subject, json.dumps(record(id="long")))
    base = yaml.safe_load(COMMON)
    base["source"] |= {"registry": "${SCHEMA_REGISTRY_URL}", "value": "avro"}
    kspec.spec(base, "common")
    kspec.write("orders.yaml", OWN)
    kspec("lock", ".")
    kspec("check", "--offline", ".", env={"SCHEMA_REGISTRY_URL": None})
    base["source"]["key"] = "avro"
    kspec.spec(base, "common")
    assert "orders-key is new" in kspec("lock", "--check", ".", expect=1).stderr


@pytest.mark.parametrize("secret", ["  password: hunter2", "# password: hunter2"])
def test_a_base_gives_a_binary_no_secret(kspec, secret):
    kspec.write(
        "common.yaml", COMMON.replace("sqlite", "postgres").replace("shop.db", "${U}") + secret
    )
    stderr = kspec("build", kspec.write("orders.yaml", OWN), "--emit", "c", expect=1).stderr
    assert "common.yaml:8:13: error[K0022]" in stderr


def test_a_build_does_not_overwrite_a_base(kspec):
    base = kspec.write("common.yaml", COMMON)
    kspec("build", kspec.write("orders.yaml", OWN), "--emit", "c", "-o", base, expect=1)
    assert base.read_text() == COMMON


def test_a_binary_compiles_a_new_schema_without_its_files(kspec, producer, topic, db):
    base = kspec.write(
        "shared/common.yaml",
        """
        source:
          brokers: ${KAFKA_BROKERS}
          registry: {url: "http://localhost", password: 'hunter2'}
          topics: &first overridden
          value: avro
        transforms:
          - sql: SELECT *, '${file:label}' AS label
        tests: >
          hunter2
          hunter2
        sink: {dialect: postgres, url: "postgresql://me:hunter2@localhost/dev", table: *first,
               create: true, evolve: true, time_zone: Europe/Oslo}
        """,
    )
    kspec.write("shared/label", "shared")
    kspec.write("middle.yaml", "extends: shared/common.yaml\ntransforms: [inherited, flatten]")
    spec = kspec.spec(
        {
            "extends": "middle.yaml",
            "source": {"registry": "${SCHEMA_REGISTRY_URL}", "topics": topic},
            "sink": {"url": "${DATABASE_URL}"},
            "tests": [],
        }
    )
    producer.produce(topic, [{"id": 1}], producer.avro(record(id="long")))
    binary = kspec.build(spec)
    assert b"hunter2" not in binary.path.read_bytes()
    base.unlink()
    producer.produce(topic, [{"id": 2, "n": 3}], producer.avro(record(id="long", n="int")))
    binary.run("--until-end")
    rows = db.query("SELECT id, n, label FROM overridden ORDER BY id")
    assert rows == [(1, None, "shared"), (2, 3, "shared")]


def test_the_editors_schema(kspec):
    schema = json.loads(kspec("schema").stdout)
    whole = jsonschema.Draft7Validator(schema)
    base = whole.evolve(schema={"$ref": "#/definitions/base"})
    whole.validate(yaml.safe_load(OWN + "transforms: [inherited, flatten]\nroutes: inherited"))
    whole.validate({"extends": ["a", "b"], "source": {"topics": None, "properties": {"a": None}}})
    assert not whole.is_valid({"extends": "a", "sink": {"tabel": "t"}})
    assert not whole.is_valid({"extends": "a", "sink": {"mode": "merge"}})
    assert not whole.is_valid({"sink": {"create": True}})
    base.validate({"sink": {"create": True}})
    assert not base.is_valid({"sink": {"create": "maybe"}})
