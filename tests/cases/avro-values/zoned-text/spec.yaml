# Text with an offset becomes the same instant in UTC.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
transforms:
  - cast: {at: timestamp}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
