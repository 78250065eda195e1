# Avro has no place for a member that the JSON Schema lacks.
source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  value: {format: json, schema: order.json}
sink: {dialect: kafka, topic: out, value: avro, registry: "${SCHEMA_REGISTRY_URL}"}
errors: {action: skip}
