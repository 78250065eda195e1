source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  value: {format: avro, schema: value.avsc}
transforms:
  - timestamp_converter: {field: millis, target_type: timestamp}
  - timestamp_converter: {field: seconds, target.type: Timestamp, unix.precision: seconds}
  - timestamp_converter:
      {field: nanos, target_type: timestamp, unix_precision: nanoseconds, truncate_to: microseconds}
  - timestamp_converter: {field: day, target_type: date}
  - timestamp_converter: {field: clock, target_type: time}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
