source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  value: {format: avro, schema: value.avsc}
transforms:
  - numeric_mapping: precision_only
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
