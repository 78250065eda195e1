# Nothing says that id 2 is this schema too. In fact it has the two fields swapped.
source:
  brokers: ${KAFKA_BROKERS}
  topics: t
  value: {format: avro, schema: row.avsc}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
errors: {action: skip}
