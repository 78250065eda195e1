"""`kspec import`: the configs in cases/import/ and examples/connect/ give the specs beside them.

`import` itself passes what it prints through kspec's spec reader, and exits 1 if that objects.
"""

import json
import random
import re
from pathlib import Path

import pytest
import yaml

from tests.support.avro import record
from tests.support.kspec import SECRET
from tests.test_cases import CASES, COMPILERS, Case

EXAMPLES = Path(__file__).parent.parent / "examples" / "connect"
CONFIGS = sorted((CASES / "import").glob("*/connector.*"))
SAMPLES = sorted(path for path in EXAMPLES.iterdir() if path.with_suffix(".yaml").exists())
BASE = {
    "name": "orders",
    "connector.class": "io.confluent.connect.jdbc.JdbcSinkConnector",
    "topics": "orders",
    "connection.url": "jdbc:postgresql://db/shop",
    "value.converter": "org.apache.kafka.connect.json.JsonConverter",
}


@pytest.mark.parametrize("config", CONFIGS, ids=lambda path: path.parent.name)
def test_case(config, kspec, request):
    case = Case(config.parent, kspec, request.config.getoption("--update"))
    worker = ["--worker", "worker.properties"] if case.read("worker.properties") else []
    process = case.run("import", config.name, *worker)
    assert SECRET not in process.stdout
    case.compare_outcome(process)
    case.compare("expected.yaml", process.stdout, default="")


@pytest.mark.parametrize(
    "config", [path for path in SAMPLES if path.suffix != ".yaml"], ids=lambda path: path.name
)
def test_example(config, kspec, request):
    case = Case(EXAMPLES, kspec, request.config.getoption("--update"))
    process = case.run("import", config.name, "--worker", "worker.properties", expect=0)
    case.compare(config.with_suffix(".yaml").name, process.stdout)


def test_build_finds_no_secret_in_an_imported_spec(kspec):
    spec = CASES / "import/secrets/expected.yaml"
    stderr = kspec("build", spec, "--offline", "--emit", "c", "-o", "-", expect=1).stderr
    assert set(re.findall(r"error\[(\w+)\]", stderr)) == {"K0161"}  # It has no lock.


def awkward_texts():
    pieces = [*"ab 0.:#,-?!&*|>'\"%@`~=<[]{}\\\n\t$", "\x85", "\u2028", "\ufeff", "é", "😀", ": "]
    chance = random.Random(7)
    mixed = ["".join(chance.choices(pieces, k=chance.randint(1, 6))) for _ in range(400)]
    typed = ["null", "No", "~", "1e3", "0x1F", "1_000", "12:30", "2020-03-27", ".inf", "<<", "---"]
    return [text for text in mixed + typed if text == text.strip(" \t\n") and "${" not in text]


def test_any_text_stays_text(kspec):
    texts = awkward_texts()
    config = {**BASE, "transforms": ",".join(f"t{i}" for i in range(len(texts)))}
    for i, text in enumerate(texts):
        config[f"transforms.t{i}.type"] = "org.apache.kafka.connect.transforms.InsertField$Value"
        config[f"transforms.t{i}.static.field"] = f"f{i}"
        config[f"transforms.t{i}.static.value"] = text
        config[f"errors.log.{text}"] = "named in a comment"
    spec = yaml.safe_load(kspec("import", kspec.write("c.json", json.dumps(config))).stdout)
    assert [step["insert_field"]["static_value"] for step in spec["transforms"]] == texts
    assert list(spec) == ["name", "source", "transforms", "sink"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["orders.json", "inventory.properties", "page-views.sql"])
def test_as_windows_saves_it(kspec, name, encoding):
    saved = kspec.folder / name
    saved.write_bytes((EXAMPLES / name).read_text().replace("\n", "\r\n").encode(encoding))
    assert kspec("import", saved).stdout == kspec("import", EXAMPLES / name).stdout


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8"])
def test_properties_as_java_or_an_editor_saves_them(kspec, encoding):
    lines = [f"{name}={value}\n" for name, value in {**BASE, "table.name.format": "größe"}.items()]
    saved = kspec.folder / "c.properties"
    saved.write_bytes("".join(["# Geändert\n", *lines]).encode(encoding))
    assert yaml.safe_load(kspec("import", saved).stdout)["sink"]["table"] == "größe"


def test_json_in_latin_1_is_named(kspec):
    saved = kspec.folder / "c.json"
    saved.write_bytes(json.dumps({**BASE, "name": "größe"}, ensure_ascii=False).encode("latin-1"))
    assert "Latin-1" in kspec("import", saved, expect=1).stderr


def test_output_file(kspec):
    config = kspec.write("c.json", json.dumps(BASE))
    assert kspec("import", config, "-o", "orders.yaml").stdout == ""
    assert (kspec.folder / "orders.yaml").read_text() == kspec("import", config).stdout
    assert "being imported" in kspec("import", config, "-o", "c.json", expect=1).stderr
    assert json.loads(config.read_text()) == BASE


def rows(kspec, spec, *records, compiler="tcc"):
    lines = "".join(json.dumps(record) + "\n" for record in records)
    flags = "--input", "-", "--dry-run", "--compiler", compiler
    printed = kspec("run", spec, *flags, stdin=lines).stdout
    return [json.loads(line) for line in printed.splitlines()]


def imported(kspec, changes, expect=0):
    """The spec for an Avro connector with those options."""
    config = BASE | {"value.converter": "io.confluent.connect.avro.AvroConverter"} | changes
    kspec("import", kspec.write("c.json", json.dumps(config)), "-o", "spec.yaml", expect=expect)
    return kspec.folder / "spec.yaml"


@pytest.mark.parametrize("compiler", COMPILERS)
def test_an_untranslated_part_is_refused_until_it_is_settled(kspec, registry, compiler):
    registry.register("orders-value", record("Order", id="int", card="string"))
    scrub = {"transforms": "scrub", "transforms.scrub.type": "com.example.DropCard"}
    spec = imported(kspec, scrub, expect=1)
    for command in ("check", "run", "build"):
        refused = kspec(command, spec, expect=1).stderr
        assert "error[K0803]" in refused
        assert "com.example.DropCard" in refused

    kept = [line for line in spec.read_text().splitlines() if "DropCard" not in line]
    spec.write_text("\n".join([*kept, "transforms: [replace_field: {exclude: card}]"]))
    [written] = rows(kspec, spec, {"value": {"id": 1, "card": "4111"}}, compiler=compiler)
    assert written["row"] == {"id": 1}


@pytest.mark.parametrize("compiler", COMPILERS)
def test_oracle_stores_an_empty_string_as_it_did(kspec, registry, compiler):
    registry.register("orders-value", record("Order", id="int", note=["null", "string"]))
    spec = imported(kspec, {"connection.url": "jdbc:oracle:thin:@//127.0.0.1:1521/shop"})
    [written] = rows(kspec, spec, {"value": {"id": 1, "note": ""}}, compiler=compiler)
    assert written["row"] == {"id": 1, "note": None}


CONVERT = {
    "transforms": "at",
    "transforms.at.type": "TimestampConverter$Value",
    "transforms.at.field": "at",
    "transforms.at.target.type": "Timestamp",
}
PARSE = CONVERT | {"transforms.at.format": "yyyy-MM-dd'T'HH:mm'Z'"}


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize(
    ("options", "given", "column", "stored"),
    [
        (CONVERT, 1000, "timestamp", "1970-01-01 00:00:01"),
        (
            CONVERT | {"db.timezone": "Europe/Oslo"},
            1717236000000,
            "timestamp",
            "2024-06-01 12:00:00",
        ),
        (PARSE, "2024-06-01T10:00Z", "timestamptz", "2024-06-01 10:00:00+00"),
    ],
    ids=["early", "zone", "text"],
)
def test_times_are_stored_as_connect_did(
    kspec, registry, db, compiler, options, given, column, stored
):
    registry.register("orders-value", record("Order", at="long" if options != PARSE else "string"))
    db.execute(f"CREATE TABLE orders (at {column})")
    flags = "--input", "-", "--compiler", compiler
    kspec("run", imported(kspec, options), *flags, stdin=json.dumps({"value": {"at": given}}))
    assert db.text("TABLE orders") == [(stored,)]


def test_text_that_connect_shifted_into_a_zone_has_to_be_settled(kspec):
    spec = imported(kspec, PARSE | {"db.timezone": "Europe/Oslo"}, expect=1)
    assert "db.timezone shifts" in yaml.safe_load(spec.read_text())["untranslated"][0]


def test_use_latest_version_is_said_to_differ(kspec):
    option = "value.converter.use.latest.version"
    text = imported(kspec, {option: "true"}).read_text()
    assert "# Differs: with use.latest.version" in text
    assert "Of no use" not in text
    assert "use.latest.version" not in imported(kspec, {option: "false"}).read_text()


def test_only_a_providers_reference_becomes_a_variable(kspec, registry):
    registry.register("orders-value", record("Order", id="int"))
    config = {
        "transforms": "site,plain",
        "predicates": "marked",
        "predicates.marked.type": "HasHeaderKey",
        "predicates.marked.name": "${mark}",
        "transforms.plain.predicate": "marked",
    }
    for name, value in {"site": "at ${env:SITE}", "plain": "${SITE}"}.items():
        config[f"transforms.{name}.type"] = "InsertField$Value"
        config[f"transforms.{name}.static.field"] = name
        config[f"transforms.{name}.static.value"] = value
    kspec.env["SITE"] = "Oslo"
    marked = {"value": {"id": 1}, "headers": {"${mark}": ""}}
    [written] = rows(kspec, imported(kspec, config), marked)
    assert written["row"] == {"id": 1, "site": "at Oslo", "plain": "${SITE}"}


def test_imported_event_store_runs(kspec):
    captured = {"capture": {"amount": None, "payment": 7, "payer": {"id": 12}}}
    refunded = {"kind": "refund", "payment": "8", "to": "ann"}
    records = [{"value": captured}, {"value": refunded}, {"key": 7, "value": None}]
    first, second, third = rows(kspec, EXAMPLES / "payments.yaml", *records)
    assert first["row"].items() >= {"payment_id": 7, "payer": "12", "event": captured}.items()
    assert second["row"].items() >= {"payment_id": 8, "payer": "ann", "event": refunded}.items()
    assert third == {"op": "delete", "table": "payments", "row": {"payment_id": 7}}


def test_imported_debezium_sink_runs(kspec, registry):
    row = record("Value", ID="int", Name="string")
    envelope = record("Envelope", before=["null", row], after=["null", "Value"], op="string")
    for table in ("products", "stock"):
        registry.register(f"erp.public.{table}-key", record("Key", ID="int"))
        registry.register(f"erp.public.{table}-value", envelope)

    tea, topic = {"ID": 1, "Name": "tea"}, "erp.public.stock"
    created, deleted = {"after": tea, "op": "c"}, {"before": tea, "op": "d"}
    records = [
        {"topic": topic, "key": {"ID": 1}, "value": each} for each in (created, deleted, None)
    ]
    assert rows(kspec, EXAMPLES / "inventory.yaml", *records) == [
        {"op": "upsert", "table": "erp_public_stock", "row": {"id": 1, "name": "tea"}},
        {"op": "delete", "table": "erp_public_stock", "row": {"id": 1}},
    ]


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("deletes", [False, True])
def test_debeziums_sink_takes_flattened_rows_as_it_did(kspec, registry, compiler, deletes):
    registry.register("orders-key", record("Key", id="int"))
    registry.register("orders-value", record("Value", id="int", name="string"))
    config = {
        "connector.class": "io.debezium.connector.jdbc.JdbcSinkConnector",
        "insert.mode": "upsert",
        "primary.key.mode": "record_key",
        "delete.enabled": str(deletes),
    }
    records = [{"key": {"id": 1}, "value": each} for each in ({"id": 1, "name": "tea"}, None)]
    written = rows(kspec, imported(kspec, config), *records, compiler=compiler)
    assert [each["op"] for each in written] == ["upsert", "delete"][: 1 + deletes]


@pytest.mark.parametrize("compiler", COMPILERS)
def test_a_connector_that_marked_deletes_passed_over_tombstones(kspec, registry, compiler):
    row = record("Value", id="int")
    envelope = record("Envelope", before=["null", row], after=["null", "Value"], op="string")
    registry.register("orders-value", envelope)
    config = {
        "insert.mode": "upsert",
        "pk.mode": "record_value",
        "pk.fields": "id",
        "transforms": "unwrap",
        "transforms.unwrap.type": "io.debezium.transforms.ExtractNewRecordState",
        "transforms.unwrap.delete.tombstone.handling.mode": "rewrite",
    }
    events = [{"after": {"id": 1}, "op": "c"}, None, {"before": {"id": 1}, "op": "d"}, None]
    records = [{"key_hex": "6b", "value": each} for each in events]
    written = rows(kspec, imported(kspec, config), *records, compiler=compiler)
    assert [each["row"] for each in written] == [
        {"id": 1, "__deleted": "false"},
        {"id": 1, "__deleted": "true"},
    ]


def test_imported_tile38_sink_runs(kspec):
    bus = {"topic": "buses", "value": {"id": "b 1", "line": 4, "at": {"lat": 1.5, "lon": 2}}}
    stop = {"topic": "stops", "value": {"name": "Old Mill", "lat": 3, "lon": 4}}
    assert [each["row"]["command"] for each in rows(kspec, EXAMPLES / "buses.yaml", bus, stop)] == [
        ["SET", "buses", "b 1", "FIELD", "line", "4", "EX", "30", "POINT", "1.5", "2"],
        ["SET", "stops", "OldMill", "POINT", "3", "4"],
    ]
