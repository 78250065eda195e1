# Neither the process's zone nor the session's moves an instant.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
transforms:
  - timestamp_converter: {field: at, target_type: timestamp}
  - timestamp_converter: {field: zoned, target_type: timestamp}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
  columns: {zoned: timestamptz}
