source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  value: {format: avro, schema: value.avsc}
transforms:
  - timestamp_converter: {field: a, target_type: string, format: "EEEE d MMMM yyyy G, h 'o''clock' a, 100%"}
  - timestamp_converter: {field: b, target_type: string, format: "YYYY-'W'ww-u HH:mm:ss.SSSSSSZ"}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
