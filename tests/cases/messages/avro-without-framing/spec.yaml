source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: {format: avro, framing: none, schema: key.avsc}
  value: {format: avro, framing: none, schema: value.avsc}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
  mode: upsert
  keys_from: key
errors: skip
