# It is excluded from the old row.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
transforms:
  - debezium: {add_fields: before}
  - mask_field: ssn
  - {replace_field: {exclude: __before.ssn}}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, mode: upsert, keys: id}
