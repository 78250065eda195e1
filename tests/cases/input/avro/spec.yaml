# Plain JSON as Avro: defaults, bare and named union branches, then values that do not fit.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
errors: {action: skip}
