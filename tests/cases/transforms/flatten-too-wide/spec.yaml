source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  value: {format: avro, schema: value.avsc}
transforms:
  - flatten
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
