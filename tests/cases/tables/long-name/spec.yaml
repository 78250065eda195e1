# PostgreSQL would cut the name.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  table: tttttttttttttttttttttttttttttttttttttttttttttttttttttttttttttttt
