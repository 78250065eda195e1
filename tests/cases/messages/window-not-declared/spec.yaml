source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: {format: avro, schema: key.avsc}
  value: int64
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  mode: upsert
  keys_from: key
errors: skip
