source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  value: {format: avro, schema: value.avsc}
transforms:
  - timestamp_converter: {field: a, target_type: timestamp, format: "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX"}
  - timestamp_converter: {field: b, target_type: timestamp, format: "EEE, d MMM yy h:mm a z"}
  - timestamp_converter: {field: c, target_type: date, format: yyyyMMdd}
  - timestamp_converter: {field: iso, target_type: timestamp}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
errors: skip
