source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  value: {format: avro, schema: value.avsc}
transforms:
  - timestamp_converter: {field: a, target_type: date, format: YYYY-MM-dd}
  - timestamp_converter: {field: b, target_type: date, format: yyyy-MM-DD}
  - timestamp_converter: {field: c, target_type: timestamp, format: "yyyy-MM-dd hh:mm"}
  - timestamp_converter: {field: d, target_type: timestamp, format: "yyyy-mm-dd HH:mm"}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
