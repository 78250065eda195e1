"""The C sink: the user's functions, under libtcc and linked into a static binary."""

import json
import shutil

import pytest

from tests.support.process import ROOT

EXAMPLE = ROOT / "examples" / "handler"
ORDER = json.loads((EXAMPLE / "order.avsc").read_text())
LINES = [{"quantity": 2, "cents": 5}]


@pytest.fixture
def folder(kspec):
    shutil.copytree(EXAMPLE, kspec.folder, dirs_exist_ok=True)
    kspec.env["TOTALS"] = "totals.csv"
    return kspec.folder


def totals(folder):
    return (folder / "totals.csv").read_text().splitlines()


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def from_kafka(folder, topic):
    edit(folder / "orders.yaml", "[orders]", f"[{topic}]\n  group: {topic}")
    edit(folder / "orders.yaml", "{format: avro, schema: order.avsc}", "avro")
    edit(folder / "orders.yaml", "  key:", "  registry: ${SCHEMA_REGISTRY_URL}\n  key:")
    return folder / "orders.yaml"


@pytest.mark.parametrize("compiler", ["tcc", "cc"])
def test_the_example(kspec, folder, compiler):
    (folder / "orders.h").write_text("#ifndef KSPEC_HANDLER_H\n#error stale\n#endif\n")
    process = kspec("run", "orders.yaml", "--input", "orders.jsonl", "--compiler", compiler)
    assert totals(folder) == ["1,999,", "3,1200,SPRING"]
    assert "offset 1: the handler's kspec_write: the order has no lines" in process.stderr


def test_a_rejection_stops_after_one_flush(kspec, folder):
    edit(folder / "orders.yaml", "errors: skip", "")
    kspec("run", "orders.yaml", "--input", "orders.jsonl", expect=1)
    assert totals(folder) == ["1,999,"]


def test_the_struct_outlives_schema_changes(kspec, compile_spec, folder, producer, topic):
    def send(schema, value):
        producer.produce(topic, [value], producer.avro(schema), partition=0)

    send(ORDER, {"id": 1, "coupon": "A", "lines": LINES})
    process = compile_spec(from_kafka(folder, topic)).start()
    process.wait_until(lambda: (folder / "totals.csv").exists() and totals(folder), "a total")

    id_, _, lines = ORDER["fields"]
    newer = {**ORDER, "fields": [{"name": "note", "type": "string"}, lines, {**id_, "type": "int"}]}
    send(newer, {"note": "new", "lines": LINES, "id": 2})
    send({**ORDER, "fields": [lines]}, {"lines": LINES})
    process.wait(1)
    assert totals(folder) == ["1,10,A", "2,10,"]
    assert "the handler's value.id cannot take this: it may be missing" in process.stderr


def test_offsets_move_only_after_a_flush(kspec, folder, producer, topic):
    once = 'if (remove("fail") == 0)\n        return KSPEC_RETRY;\n    bool durable'
    edit(folder / "orders.c", "bool durable", once)
    (folder / "fail").touch()
    producer.produce(topic, [{"id": 1, "coupon": None, "lines": LINES}], producer.avro(ORDER))
    spec = from_kafka(folder, topic)

    assert "kspec_flush: it asks for a retry" in kspec("run", spec, "--until-end").stderr
    kspec("run", spec, "--until-end")
    assert totals(folder) == ["1,10,", "1,10,"]


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("order->id", "order->number", "orders.c:38"),
        ("void kspec_close", "void other_close", "kspec_close"),
    ],
)
def test_mistakes_in_the_handler_are_named(kspec, folder, old, new, complaint):
    edit(folder / "orders.c", old, new)
    assert complaint in kspec("run", "orders.yaml", "--input", "-", expect=1).stderr
    assert complaint in kspec("build", "orders.yaml", expect=1).stderr


def test_the_header_has_the_layout_that_the_runtime_fills(kspec):
    case = ROOT / "tests" / "cases" / "handler" / "every-type"
    shutil.copytree(case, kspec.folder, dirs_exist_ok=True)
    for compiler in ("tcc", "cc"):
        process = kspec("run", "spec.yaml", "--input", "input.jsonl", "--compiler", compiler)
        assert process.stdout == 't 1 -8 1.5 100.10 7 k=2 {"next":null} 1000 2 END\n'
    header = kspec("build", "spec.yaml", "--emit", "header", "-o", "-").stdout
    assert header.count(kspec("plan", "spec.yaml").stdout.partition("At least")[0]) == 1
