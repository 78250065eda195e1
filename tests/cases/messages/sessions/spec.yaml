source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: {format: avro, schema: key.avsc, window: session}
  value: int64
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
  mode: upsert
  keys_from: key
errors: skip
