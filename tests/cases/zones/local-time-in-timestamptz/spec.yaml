# A local time is no instant until the spec names its zone.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
transforms:
  - timestamp_converter: {field: patterned, target_type: timestamp, format: dd/MM/yyyy HH:mm}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
