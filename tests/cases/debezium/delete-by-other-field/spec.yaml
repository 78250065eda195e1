# The delete would have an empty email, and match nothing.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: int32
  value: {format: avro, schema: value.avsc}
transforms:
  - debezium
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, mode: upsert, keys: email}
