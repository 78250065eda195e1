source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  key: {format: json, fields: {id: int64}}
  value: {format: json, fields: {id: int64}}
transforms:
  - sql: SELECT id, $key AS whole FROM orders
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
