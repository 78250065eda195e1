# The key declares the field, and hashes it.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: {format: json, fields: {ssn: string}}
  value: {format: json, fields: {id: int64, ssn: string}}
transforms:
  - mask_field: ssn
  - {sql: 'SELECT *, sha256(ssn) AS ssn', part: key}
sink: {dialect: kafka, topic: out, value: json, key: json}
