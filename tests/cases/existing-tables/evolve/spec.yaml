# `evolve` adds what is missing and drops NOT NULL, and keeps the rest.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  evolve: true
