"""`kspec import`: the configs in cases/import/ and examples/connect/ give the specs beside them.

`import` itself passes what it prints through kspec's spec reader, and exits 1 if that objects.
"""

import json
import random
import re
from pathlib import Path

import pytest
import yaml

from tests.support.apicurio_stand_in import ApicurioStandIn
from tests.support.avro import record
from tests.support.glue import Glue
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
@pytest.mark.parametrize(
    "config",
    [
        *(EXAMPLES / name for name in ("orders.json", "inventory.properties", "page-views.sql")),
        CASES / "import/strimzi/connector.yaml",
        CASES / "import/script/connector.sh",
    ],
    ids=lambda path: path.suffix,
)
def test_as_windows_saves_it(kspec, config, encoding):
    for ending in config.suffix.upper(), ".txt":
        saved = kspec.folder / (config.stem + ending)
        saved.write_bytes(config.read_text().replace("\n", "\r\n").encode(encoding))
        assert kspec("import", saved).stdout == kspec("import", config).stdout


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


def test_a_script_is_not_run(kspec):
    touch = f"touch {kspec.folder}/ran"
    script = f"{touch}\ncurl $({touch}) `{touch}` -d '{json.dumps(BASE)}'\n"
    spec = yaml.safe_load(kspec("import", kspec.write("send.sh", script)).stdout)
    assert spec["source"]["group"] == "connect-orders"
    assert not (kspec.folder / "ran").exists()


def specs_in(folder):
    return {path.stem: yaml.safe_load(path.read_text()) for path in folder.iterdir()}


def test_several_configs_extend_what_they_share(kspec, registry):
    avro = BASE | {"value.converter": "AvroConverter", "connection.password": SECRET}
    names = "orders", "common", "a/b"
    files = [
        kspec.write(f"{i}.json", json.dumps(avro | {"name": name, "table.name.format": f"t{i}"}))
        for i, name in enumerate(names)
    ]
    printed = kspec("import", *files, "-o", "specs").stdout.split()
    assert printed == [f"specs/{name}.yaml" for name in ("orders", "common-2", "a-b", "common")]
    specs = specs_in(kspec.folder / "specs")
    assert specs["common"] == {
        "source": {"brokers": "${KAFKA_BROKERS}", "registry": "${SCHEMA_REGISTRY_URL}"},
        "sink": {
            "dialect": "postgres",
            "url": "${DATABASE_URL}",
            "password": "${DATABASE_PASSWORD}",
        },
    }
    assert "url" not in specs["orders"]["sink"]

    registry.register("orders-value", record("Order", id="int"))
    kspec("check", "specs")
    [written] = rows(kspec, "specs/a-b.yaml", {"value": {"id": 1}})
    assert written == {"op": "insert", "table": "t2", "row": {"id": 1}}


def test_different_servers_and_secrets_get_different_variables(kspec):
    login = {"connection.user": "sink", "connection.password": SECRET}
    configs = {
        "a": BASE | login,
        "b": BASE | login | {"connection.url": "jdbc:postgresql://other/shop"},
        "c": BASE | {"connection.user": "admin", "connection.password": "another"},
        "d": BASE | login,
        "source": {"connector.class": "io.debezium.connector.mysql.MySqlConnector"},
    }
    answer = {  # to GET /connectors?expand=info
        name: {"info": {"name": name, "config": config, "tasks": [{"task": 0}], "type": "sink"}}
        for name, config in configs.items()
    }
    kspec("import", kspec.write("all.json", json.dumps(answer)), "-o", "specs")
    specs = specs_in(kspec.folder / "specs")
    assert specs.pop("common")["sink"] == {"dialect": "postgres"}
    logins = {
        name: " ".join(spec["sink"][key] for key in ("url", "user", "password"))
        for name, spec in specs.items()
    }
    assert logins == {
        "a": "${DATABASE_URL} ${DATABASE_USER:-sink} ${DATABASE_PASSWORD}",
        "b": "${DATABASE_URL_2} ${DATABASE_USER:-sink} ${DATABASE_PASSWORD_2}",
        "c": "${DATABASE_URL} ${DATABASE_USER_2:-admin} ${DATABASE_PASSWORD_3}",
        "d": "${DATABASE_URL} ${DATABASE_USER:-sink} ${DATABASE_PASSWORD}",
    }


def test_each_spec_lists_its_own_and_its_workers_untranslated_parts(kspec):
    scrub = {"name": "scrubbed", "transforms": "s", "transforms.s.type": "com.example.Scrub"}
    other = {"name": "files", "connector.class": "S3SinkConnector", "topics": "orders"}
    configs = kspec.write("all.json", json.dumps([BASE | scrub, other, BASE]))
    worker = kspec.write("worker.properties", "consumer.fetch.all=true\n")
    stderr = kspec("import", configs, "--worker", worker, "-o", "specs", expect=1).stderr
    assert stderr.count("error[K0802]") == 3
    specs = specs_in(kspec.folder / "specs")
    assert set(specs) == {"common", "orders", "scrubbed"}
    assert specs["orders"]["untranslated"] == ["consumer.fetch.all is not a known option"]
    assert len(specs["scrubbed"]["untranslated"]) == 2


def test_a_folders_files_are_not_replaced(kspec):
    script = CASES / "import/several-in-a-script/connector.sh"
    for _ in range(2):
        kspec("import", script, "-o", "specs")
    groups = {
        name: spec["source"].get("group") for name, spec in specs_in(kspec.folder / "specs").items()
    }
    assert groups == {"orders": "connect-orders", "refunds": "connect-refunds", "common": None}

    (kspec.folder / "specs/orders.yaml").unlink()
    kspec.write("specs/common.yaml", "sink: {dialect: mysql}")
    assert "common.yaml is there already" in kspec("import", script, "-o", "specs", expect=1).stderr
    assert specs_in(kspec.folder / "specs").keys() == {"refunds", "common"}
    assert "name a folder" in kspec("import", script, "-o", "orders.yaml", expect=1).stderr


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
        (CONVERT | {"db.timezone": "GMT+08:00"}, 1717236000000, "timestamp", "2024-06-01 18:00:00"),
        (
            PARSE | {"db.timezone": "Europe/Oslo"},
            "2024-06-01T10:00Z",
            "timestamp",
            "2024-06-01 12:00:00",
        ),
        (
            PARSE | {"db.timezone": "Europe/Oslo", "transforms.at.format": "yyyy-MM-dd HH:mm"},
            "2024-06-01 10:00",
            "timestamp",
            "2024-06-01 12:00:00",
        ),
        (PARSE, "2024-06-01T10:00Z", "timestamptz", "2024-06-01 10:00:00+00"),
    ],
    ids=["early", "zone", "offset", "text-in-a-zone", "local-text-in-a-zone", "text"],
)
def test_times_are_stored_as_connect_did(
    kspec, registry, db, compiler, options, given, column, stored
):
    registry.register(
        "orders-value", record("Order", at="string" if type(given) is str else "long")
    )
    db.execute(f"CREATE TABLE orders (at {column})")
    flags = "--input", "-", "--compiler", compiler
    kspec("run", imported(kspec, options), *flags, stdin=json.dumps({"value": {"at": given}}))
    assert db.text("TABLE orders") == [(stored,)]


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


def test_every_field_as_the_key(kspec, registry, db):
    registry.register("orders-value", record("Order", id="int", tag="string"))
    config = {"insert.mode": "upsert", "pk.mode": "record_value", "auto.create": "true"}
    spec = imported(kspec, config | {"fields.whitelist": "id"})
    lines = [json.dumps({"value": {"id": 1, "tag": tag}}) for tag in "abaab"]
    kspec("run", spec, "--input", "-", stdin="\n".join(lines))
    assert db.query("TABLE orders ORDER BY tag") == [(1, "a"), (1, "b")]


def test_headers_as_the_key(kspec, registry):
    row = record("Value", name="string")
    envelope = record("Envelope", before=["null", row], after=["null", "Value"], op="string")
    registry.register("orders-value", envelope)
    config = {
        "connector.class": "io.debezium.connector.jdbc.JdbcSinkConnector",
        "insert.mode": "upsert",
        "primary.key.mode": "record_header",
        "primary.key.fields": "order-id",
        "key.converter": "org.apache.kafka.connect.storage.StringConverter",
        "delete.enabled": "true",
    }
    events = {"op": "c", "after": {"name": "tea"}}, {"op": "d", "before": {"name": ""}}, None
    records = [{"headers": {"order-id": "7"}, "value": each} for each in events]
    spec = imported(kspec, config)
    expected = [
        {"op": "upsert", "table": "orders", "row": {"order-id": "7", "name": "tea"}},
        {"op": "delete", "table": "orders", "row": {"order-id": "7"}},
    ]
    assert rows(kspec, spec, *records) == expected
    assert rows(kspec, spec, records[0], records[2] | {"key_hex": "38"}) == expected


def test_mongodbs_documents_once_their_fields_are_named(kspec, registry):
    text, package = ["null", "string"], "io.debezium.connector.mongodb.transforms"
    registry.register("orders-key", record("Key", id="string"))
    registry.register("orders-value", record("Envelope", before=text, after=text, op="string"))
    config = {
        "insert.mode": "upsert",
        "delete.enabled": "true",
        "pk.mode": "record_key",
        "pk.fields": "id",
        "transforms": "unwrap",
        "transforms.unwrap.type": f"{package}.ExtractNewDocumentState",
        "transforms.unwrap.drop.tombstones": "false",
        "transforms.unwrap.flatten.struct": "true",
    }
    spec = yaml.safe_load(imported(kspec, config, expect=1).read_text())
    assert len(spec.pop("untranslated")) == 1
    spec["source"]["value"] = {"format": "avro", "fields": {"_id": "int64", "home.city": "string"}}
    events = {"op": "c", "after": '{"_id": 7, "home": {"city": "Oslo"}}'}, {"op": "d"}
    records = [{"key": {"id": "7"}, "value": each} for each in events]
    written = rows(kspec, kspec.write("spec.yaml", yaml.safe_dump(spec)), *records)
    assert [(each["op"], each["row"]) for each in written] == [
        ("upsert", {"id": 7, "_id": 7, "home_city": "Oslo"}),
        ("delete", {"id": 7}),
    ]


@pytest.mark.parametrize(
    ("options", "tables"),
    [
        ({"table.name.normalize": "true", "table.name.format": "k.${topic}"}, ["k_a_b_c", "k_d"]),
        ({"topics.to.tables.mapping": "a.b-c:d,d:e", "table.name.format": "unused"}, ["d", "e"]),
    ],
    ids=["normalize", "mapping"],
)
def test_aivens_tables(kspec, registry, options, tables):
    topics = "a.b-c", "d"
    for topic in topics:
        registry.register(f"{topic}-value", record("Order", id="int"))
    aiven = {"connector.class": "io.aiven.connect.jdbc.JdbcSinkConnector", "topics": "a.b-c,d"}
    records = [{"topic": topic, "value": {"id": 1}} for topic in topics]
    written = rows(kspec, imported(kspec, aiven | options), *records)
    assert [each["table"] for each in written] == tables


def test_apicurios_converter_finds_its_schemas(kspec):
    config = {
        "value.converter": "io.apicurio.registry.utils.converter.AvroConverter",
        "value.converter.apicurio.registry.artifact.group-id": "shop",
    }
    with ApicurioStandIn() as server:
        server.add("orders-value", record("Order", id="int"), group="shop")
        kspec.env["SCHEMA_REGISTRY_URL"] = server.own_url
        [written] = rows(kspec, imported(kspec, config), {"value": {"id": 1}})
    assert written["row"] == {"id": 1}


def test_glues_converter_finds_its_schemas(kspec):
    package = "com.amazonaws.services.schemaregistry.kafkaconnect"
    config = {
        "value.converter": f"{package}.AWSKafkaAvroConverter",
        "value.converter.registry.name": "shop",
    }
    with Glue() as server:
        server.add("orders", record("Order", id="int"), registry="shop")
        kspec.env.update(server.env)
        [written] = rows(kspec, imported(kspec, config), {"value": {"id": 1}})
    assert written["row"] == {"id": 1}


def test_imported_tile38_sink_runs(kspec):
    bus = {"topic": "buses", "value": {"id": "b 1", "line": 4, "at": {"lat": 1.5, "lon": 2}}}
    stop = {"topic": "stops", "value": {"name": "Old Mill", "lat": 3, "lon": 4}}
    assert [each["row"]["command"] for each in rows(kspec, EXAMPLES / "buses.yaml", bus, stop)] == [
        ["SET", "buses", "b 1", "FIELD", "line", "4", "EX", "30", "POINT", "1.5", "2"],
        ["SET", "stops", "OldMill", "POINT", "3", "4"],
    ]
