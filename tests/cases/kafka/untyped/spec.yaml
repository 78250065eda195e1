source:
  brokers: ${KAFKA_BROKERS}
  registry: ${SCHEMA_REGISTRY_URL}
  topics: [in]
  value: json
sink: {dialect: kafka, topic: out, value: avro}
