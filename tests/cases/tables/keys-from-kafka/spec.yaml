# The coordinates are the key.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  mode: insert_ignore
  keys_from: kafka
  create: true
