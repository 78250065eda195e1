source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  value: {format: avro, schema: value.avsc}
transforms:
  - numeric_mapping: best_fit_eager_double
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
