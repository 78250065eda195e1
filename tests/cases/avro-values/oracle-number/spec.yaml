# Connect gives Oracle's NUMBER a scale beyond its precision. The value is 10007 * 10^125.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
