# A column that needs an unavailable value together with another field cannot be right.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: {format: avro, schema: key.avsc}
  value: {format: avro, schema: value.avsc}
transforms:
  - debezium
  - sql: SELECT id, upper(title) AS title, title || body AS both FROM t
errors: skip
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  mode: upsert
  keys: [id]
  create: true
