# The old row holds the field too.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
transforms:
  - debezium: {add_fields: before}
  - mask_field: ssn
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, mode: upsert, keys: id}
