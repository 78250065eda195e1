# With a zone every timestamp is an instant, but for Avro's own local ones.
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
  time_zone: Europe/Oslo
