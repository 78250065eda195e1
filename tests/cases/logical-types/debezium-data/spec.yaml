# Debezium's other types. Those without a counterpart stay as they are stored.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
errors: {action: skip}
