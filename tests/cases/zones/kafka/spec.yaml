# Avro has a type for local times and one for instants, and text has to say which instant it is.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
errors: skip
transforms:
  - cast: {text: timestamp}
sink:
  dialect: kafka
  topic: out
  registry: ${SCHEMA_REGISTRY_URL}
  value: avro
