# A schema that requires nothing takes any object.
source:
  brokers: ${KAFKA_BROKERS}
  topics: t
  key: int64
  value: {format: json_schema, schema: person.json}
sink: {dialect: kafka, topic: out, value: avro, registry: "${SCHEMA_REGISTRY_URL}"}
errors: skip
