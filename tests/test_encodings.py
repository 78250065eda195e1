"""Files as other systems save them are read, or refused with their encoding named."""

import json

import pytest

from tests.e2e.test_static import confined
from tests.support.avro import record

FILES = {
    "spec.yaml": """
        source: {brokers: "${KAFKA_BROKERS}", topics: t, value: {format: %s, schema: %s}}
        transforms: [insert_field: {static_field: site, static_value: "%s"}]
        sink: {dialect: postgres, url: "${DATABASE_URL}"}""",
    "row.avsc": json.dumps(record("Row", note="string") | {"doc": "%s"}),
    "row.proto": 'syntax = "proto3"; import "part.proto"; message Row { string note = 1; } // %s',
    "part.proto": 'syntax = "proto3"; message Part {} // %s',
    "input.jsonl": '{"value": {"note": "%s"}}\r\n' * 2,
}
MARKED = ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]


def run(kspec, text, save, *flags, schema=("avro", "row.avsc"), expect=0):
    """`save` gives the bytes of a file, from its name and its text."""
    for name, template in FILES.items():
        filled = template % (*schema, text) if name == "spec.yaml" else template.replace("%s", text)
        (kspec.folder / name).write_bytes(save(name, filled))
    return kspec("run", "spec.yaml", "--input", "input.jsonl", "--dry-run", *flags, expect=expect)


@pytest.mark.parametrize(
    ("encoding", "compiler", "schema"),
    [
        *((encoding, "tcc", ("avro", "row.avsc")) for encoding in MARKED),
        ("utf-16-le", "cc", ("protobuf", "row.proto")),
    ],
)
def test_a_byte_order_mark_is_believed(kspec, encoding, compiler, schema):
    text = "größer € 😀"

    def save(_, content):
        return f"\ufeff{content}".encode(encoding)

    printed = run(kspec, text, save, "--compiler", compiler, schema=schema).stdout
    rows = [json.loads(line)["row"] for line in printed.splitlines()]
    assert rows == [{"note": text, "site": text}] * 2


@pytest.mark.parametrize("odd", ["spec.yaml", "row.avsc", "input.jsonl"])
@pytest.mark.parametrize(
    ("encoding", "cut", "named"),
    [
        ("latin-1", None, "Latin-1"),
        ("utf-16-le", None, "UTF-16 without a byte order mark"),
        ("utf-16-be", None, "UTF-16 without a byte order mark"),
        ("utf-16", -1, "damaged UTF-16"),
    ],
)
def test_any_other_encoding_is_named(kspec, odd, encoding, cut, named):
    def save(name, content):
        return content.encode(encoding)[:cut] if name == odd else content.encode()

    refused = run(kspec, "größer", save, expect=1)
    assert refused.stdout == ""
    for part in (f"{odd}:", named, "with UTF-8 as the encoding"):
        assert part in refused.stderr


def test_a_static_binary_compiles_a_utf16_spec_again(kspec, producer, topic, db):
    text = """
        source:
          brokers: ${KAFKA_BROKERS}
          registry: ${SCHEMA_REGISTRY_URL}
          topics: ${TOPIC}
          value: avro
        transforms: [insert_field: {static_field: site, static_value: größer 😀}]
        sink: {dialect: postgres, url: "${DATABASE_URL}", table: t, create: true}"""
    spec = kspec.spec("")
    spec.write_bytes(text.encode("utf-16"))
    producer.produce(topic, [{"id": 1}], producer.avro(record("Row", id="long")))
    program = kspec.build(spec)
    producer.produce(topic, [{"id": 2}], producer.avro(record("Row", id="int")))
    log = confined(program, {}).run("--until-end", env={"HOME": None}).stderr
    assert "compiled a new value schema" in log
    assert db.query("TABLE t ORDER BY id") == [(1, "größer 😀"), (2, "größer 😀")]
