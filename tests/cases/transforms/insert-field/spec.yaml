source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  value: {format: avro, schema: value.avsc}
transforms:
  - insert_field:
      topic_field: topic?
      partition_field: part
      offset_field: position
      timestamp_field: at!
      static_field: origin
      static_value: "7"
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
errors: skip
