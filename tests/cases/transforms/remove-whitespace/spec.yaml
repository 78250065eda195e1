source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  value: {format: avro, schema: value.avsc}
transforms:
  - remove_whitespace: {field: name}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
