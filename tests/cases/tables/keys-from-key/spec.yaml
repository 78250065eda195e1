# A key that is NULL, or differs from its namesake in the value, is a bad record.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: {format: avro, schema: key.avsc}
  value: {format: avro, schema: value.avsc}
errors: skip
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  table: MyRows
  identifiers: snake_case
  mode: upsert
  keys_from: key
  tombstones: delete
  create: true
