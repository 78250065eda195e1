source:
  brokers: ${KAFKA_BROKERS}
  registry: ${SCHEMA_REGISTRY_URL}
  topics: [in]
  key: string
  value: {format: avro, schema: value.avsc}
sink: {dialect: kafka, topic: out, value: avro}
errors: skip
