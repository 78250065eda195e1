source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  value: {format: json, schema: order.json}
transforms:
  - sql: SELECT id, buyer.name FROM orders WITHSTRUCTURE
sink: {dialect: kafka, topic: out, value: avro, registry: "${SCHEMA_REGISTRY_URL}"}
errors: {action: skip}
