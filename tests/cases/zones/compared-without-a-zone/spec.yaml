# Only a zone tells whether a local time is before an instant.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
transforms:
  - keep_if: local < instant
sink:
  dialect: postgres
  url: ${DATABASE_URL}
