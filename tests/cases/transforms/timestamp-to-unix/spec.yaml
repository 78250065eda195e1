source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  value: {format: avro, schema: value.avsc}
transforms:
  - timestamp_converter: {field: exact, target_type: unix}
  - timestamp_converter: {field: cut, target_type: unix, unix_precision: seconds}
  - timestamp_converter: {field: day, target_type: unix}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
errors: skip
