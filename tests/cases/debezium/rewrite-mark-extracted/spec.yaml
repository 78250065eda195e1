# The way out: the payload stays as it was.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: int32
  value: {format: avro, schema: value.avsc}
transforms:
  - debezium: {deletes: rewrite}
routes:
  - extract: {id: id, gone: __deleted}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, mode: upsert, keys: id, payload: true}
