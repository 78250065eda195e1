# A delete is written as the row that it was, marked; fields of the event are added.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: {format: avro, schema: key.avsc}
  value: {format: avro, schema: value.avsc}
transforms:
  - debezium: {deletes: rewrite, add_fields: "op, table, source.lsn, ts_ms:at"}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  mode: upsert
  keys: [id]
  create: true
