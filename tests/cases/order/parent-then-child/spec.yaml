# A foreign key sees the tables written in the order of their records.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [parent, child]
  value: {format: avro, schema: value.avsc}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
