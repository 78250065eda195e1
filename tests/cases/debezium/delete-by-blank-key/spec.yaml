# An empty text that is known to be the primary key is deleted like any other.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
transforms:
  - debezium: {primary_key: email}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, mode: upsert, keys: email}
