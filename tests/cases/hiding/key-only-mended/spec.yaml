# The value does without it.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: {format: avro, schema: key.avsc}
  value: {format: json, fields: {id: int64, ssn: string}}
transforms:
  - {sql: 'SELECT *, sha256(ssn) AS ssn', part: key}
  - {replace_field: {exclude: ssn}}
sink: {dialect: kafka, topic: out, value: json, key: json}
