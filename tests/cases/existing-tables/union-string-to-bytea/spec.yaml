# A union's string gives its own bytes, and each branch its own zoning.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
transforms: [{cast: {content: bytes, at: timestamp}}]
sink:
  dialect: postgres
  url: ${DATABASE_URL}
