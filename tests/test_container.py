"""Avro container files as --input, written by fastavro."""

import datetime
import decimal
import io
import json

import fastavro
import pytest

from tests.support.sized import doubling_avro, long, record

PRICE = {"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2}
SCHEMA = {
    "type": "record",
    "name": "Sale",
    "fields": [
        {"name": "id", "type": "long"},
        {"name": "day", "type": {"type": "int", "logicalType": "date"}},
        {"name": "price", "type": PRICE, "default": "\u0000"},
        {"name": "tags", "type": ["null", {"type": "map", "values": "string"}]},
    ],
}
SALE = {"day": datetime.date(2020, 3, 27), "price": decimal.Decimal("-1.25"), "tags": {"a": "é"}}
ROW = {"day": "2020-03-27", "price": -1.25, "tags": {"a": "é"}}
SPEC = """
    source:
      brokers: ${KAFKA_BROKERS}
      registry: ${SCHEMA_REGISTRY_URL}
      topics: sales
      value: avro
    sink: {dialect: postgres, url: "${DATABASE_URL}"}
"""


def container(count, codec="null"):
    file = io.BytesIO()
    sales = ({"id": number, **SALE} for number in range(count))
    fastavro.writer(file, SCHEMA, sales, codec=codec, sync_interval=500)
    return file.getvalue()


def run(kspec, content, path="-", expect=0):
    flags = ["--input", path, "--dry-run"]
    process = kspec("run", kspec.spec(SPEC), *flags, stdin=content, expect=expect)
    return [json.loads(line)["row"] for line in process.stdout.splitlines()], process.stderr


@pytest.mark.parametrize(("count", "codec"), [(0, "null"), (900, "null"), (900, "deflate")])
def test_records_keep_their_logical_types(kspec, count, codec):
    path = kspec.folder / "sales.avro"
    path.write_bytes(container(count, codec))
    expected = [{"id": number, **ROW} for number in range(count)]
    assert run(kspec, b"", path)[0] == expected
    assert run(kspec, path.read_bytes())[0] == expected


@pytest.mark.parametrize("lost", [1, 16, 17, 40])
def test_a_file_that_is_cut_short_is_an_error(kspec, lost):
    assert "cut short" in run(kspec, container(100)[:-lost], expect=1)[1]


def test_a_block_that_is_cut_short_at_its_start_is_an_error(kspec):
    whole = container(100)
    second_block = whole.index(whole[-16:], whole.index(whole[-16:]) + 1) + 16
    for kept in range(1, 5):
        assert "cut short" in run(kspec, whole[: second_block + kept], expect=1)[1]


def with_first_block(block):
    whole = container(100)
    sync = whole[-16:]
    return whole.replace(sync, sync + block + sync, 1)


@pytest.mark.parametrize(
    "frame",
    [b"\x02\x61", b"\x02" + long(1 << 60), b"\x01\x00"],
    ids=["negative size", "huge size", "negative count"],
)
def test_a_damaged_block_is_an_error(kspec, frame):
    assert "damaged after 0 records" in run(kspec, with_first_block(frame), expect=1)[1]


def test_an_empty_block_is_not_the_end(kspec):
    assert len(run(kspec, with_first_block(b"\0\0"))[0]) == 100


def test_a_header_that_is_cut_short_is_an_error(kspec):
    assert "whole header" in run(kspec, container(1)[:50], expect=1)[1]


def test_an_unknown_codec_is_named(kspec):
    assert "bzip2" in run(kspec, container(1, "bzip2"), expect=1)[1]


@pytest.mark.parametrize(
    ("schema", "cause"),
    [(record("A", a="A"), "holds itself"), (doubling_avro(60), "in all")],
    ids=["endless", "doubling"],
)
def test_a_schema_whose_values_fit_no_memory_is_refused(kspec, schema, cause):
    texts = b"avro.schema", json.dumps(schema).encode()
    entry = b"".join(long(len(text)) + text for text in texts)
    assert cause in run(kspec, b"Obj\1" + long(1) + entry + bytes(17), expect=1)[1]
