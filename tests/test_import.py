"""`kspec import`: the configs in cases/import/ and examples/connect/ give the specs beside them.

`import` itself passes what it prints through kspec's spec reader, and exits 1 if that objects.
"""

import json
import random
from pathlib import Path

import pytest
import yaml

from tests.support.avro import record
from tests.support.kspec import SECRET
from tests.test_cases import CASES, Case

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


def test_output_file(kspec):
    config = kspec.write("c.json", json.dumps(BASE))
    assert kspec("import", config, "-o", "orders.yaml").stdout == ""
    assert (kspec.folder / "orders.yaml").read_text() == kspec("import", config).stdout
    assert "being imported" in kspec("import", config, "-o", "c.json", expect=1).stderr
    assert json.loads(config.read_text()) == BASE


def rows(kspec, spec, *records):
    lines = "".join(json.dumps(record) + "\n" for record in records)
    printed = kspec("run", spec, "--input", "-", "--dry-run", stdin=lines).stdout
    return [json.loads(line) for line in printed.splitlines()]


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


def test_imported_tile38_sink_runs(kspec):
    bus = {"topic": "buses", "value": {"id": "b 1", "line": 4, "at": {"lat": 1.5, "lon": 2}}}
    stop = {"topic": "stops", "value": {"name": "Old Mill", "lat": 3, "lon": 4}}
    assert [each["row"]["command"] for each in rows(kspec, EXAMPLES / "buses.yaml", bus, stop)] == [
        ["SET", "buses", "b 1", "FIELD", "line", "4", "EX", "30", "POINT", "1.5", "2"],
        ["SET", "stops", "OldMill", "POINT", "3", "4"],
    ]
