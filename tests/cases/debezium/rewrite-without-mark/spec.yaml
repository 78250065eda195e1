# No column would show the delete.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: int32
  value: {format: avro, schema: value.avsc}
transforms:
  - debezium: {deletes: rewrite}
routes:
  - extract: {id: id}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, mode: upsert, keys: id, payload: true}
