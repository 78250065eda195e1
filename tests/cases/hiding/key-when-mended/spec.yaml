# The key is always hashed, and the value shows what the condition lets it.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: {format: json, fields: {ssn: string}}
  value: {format: json, fields: {id: int64, ssn: string}}
transforms:
  - mask_field: ssn
    when: (id = 1) IS TRUE
  - {sql: 'SELECT *, sha256(ssn) AS ssn', part: key}
sink: {dialect: kafka, topic: out, value: json, key: json}
