# Debezium has a placeholder for an array of strings, and none for one of floats.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
transforms:
  - debezium
sink: {dialect: postgres, url: "${DATABASE_URL}", mode: upsert, keys: [id], create: true}
errors: {action: skip}
