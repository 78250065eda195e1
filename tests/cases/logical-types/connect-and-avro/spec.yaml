# Connect's annotations without Avro's own, and Avro's rarer logical types.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
errors: {action: skip}
