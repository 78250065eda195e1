# Confluent's serializers write a schema of bytes alone with no length.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
transforms:
  - hoist_field: {field: raw}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
errors: {action: skip}
