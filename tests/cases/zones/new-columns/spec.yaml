# Only a type that says it is an instant gets timestamptz, and a zone decides what the others hold.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
transforms:
  - timestamp_converter: {field: converted, target_type: timestamp}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
  time_zone: Europe/Oslo
