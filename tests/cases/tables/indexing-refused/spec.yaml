# Each database has types that it cannot index.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  indexing: {distribute: [idd], cluster: [ok], zonemap: [doc]}
