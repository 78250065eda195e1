# Nothing says what the primary key is, so only the delete itself shows that email is not.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
transforms:
  - debezium
errors: skip
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, mode: upsert, keys: email}
