"""SQL over several versions of a schema."""

from tests.e2e.numbered import ID, NOTE, schema

WIDER = schema(ID, NOTE, {"name": "size", "type": ["null", "int"], "default": None})


def test_a_path_that_a_version_lacks_is_null(kspec, compile_spec, producer, topic, db):
    producer.produce(topic, [{"id": 1, "note": "old"}], producer.avro(schema(ID, NOTE)))
    wider = [{"id": 2, "note": "new", "size": 5}, {"id": 3, "note": "new", "size": 7}]
    producer.produce(topic, wider, producer.avro(WIDER))
    producer.produce(topic, [{"id": 3, "note": "old"}], producer.avro(schema(ID, NOTE)))
    spec = kspec.spec("""
        source:
          brokers: ${KAFKA_BROKERS}
          registry: ${SCHEMA_REGISTRY_URL}
          topics: ${TOPIC}
          value: avro
        transforms:
          - sql: >
              SELECT id, size AS note, note, abs(size * 2) AS twice, has(size) AS sized
              WHERE size IS NULL OR size > 0
        sink:
          {dialect: postgres, url: "${DATABASE_URL}", table: t, create: true,
           mode: upsert, keys: id, tombstones: skip}
    """)
    compile_spec(spec).run("--until-end")
    assert db.query("SELECT id, note, note_1, twice, sized FROM t ORDER BY id") == [
        (1, None, "old", None, False),
        (2, 5, "new", 10, True),
        (3, None, "old", None, False),
    ]
    assert db.query("SELECT DISTINCT pg_typeof(twice)::text FROM t") == [("bigint",)]
