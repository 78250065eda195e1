# A table that follows deletes by its keys follows updates too.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: int32
  value: {format: avro, schema: value.avsc}
transforms:
  - debezium
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, keys: id}
