# The way out of local-time-in-timestamptz.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
transforms:
  - timestamp_converter: {field: patterned, target_type: timestamp, format: dd/MM/yyyy HH:mm}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  time_zone: Europe/Oslo
