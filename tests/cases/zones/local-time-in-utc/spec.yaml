# UTC needs no file, and the zone of the machine has no say.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
transforms:
  - timestamp_converter: {field: patterned, target_type: timestamp, format: dd/MM/yyyy HH:mm}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  time_zone: UTC
