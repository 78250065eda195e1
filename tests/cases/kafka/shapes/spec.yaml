source:
  brokers: ${KAFKA_BROKERS}
  registry: ${SCHEMA_REGISTRY_URL}
  topics: [in]
  value: {format: json, fields: {customer.name: string}}
transforms:
  - flatten
  - value_to_key: [customer.name]
sink: {dialect: kafka, topic: out, value: avro}
