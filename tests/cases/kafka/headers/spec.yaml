source:
  brokers: ${KAFKA_BROKERS}
  registry: ${SCHEMA_REGISTRY_URL}
  topics: [in]
  key: string
  value: {format: json, fields: {id: int64, kind: string}}
routes:
  - {name: big, when: id > 100}
  - {name: small}
transforms:
  - insert_header: {header: short-lived, value_literal: x}
  - drop_headers: [secret, short-lived]
  - header_from: {fields: [kind], headers: [kind], operation: move}
sink: {dialect: kafka, topic: "${topic}-${route}", key: avro, value: json}
