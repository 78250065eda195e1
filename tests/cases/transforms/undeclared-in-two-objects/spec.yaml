source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  value: {format: json, fields: {buyer.id: int64, seller.name: string}}
transforms:
  - sql: SELECT buyer.*, seller.* FROM orders
sink: {dialect: kafka, topic: out, value: json}
