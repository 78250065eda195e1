source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: json, fields: {a: decimal, b: float64, c: decimal}}
transforms:
  - timestamp_converter: {field: a, target_type: timestamp, unix_precision: seconds}
  - timestamp_converter: {field: b, target_type: timestamp, unix_precision: seconds}
  - timestamp_converter: {field: c, target_type: timestamp, unix_precision: seconds, truncate_to: microseconds}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
errors: skip
