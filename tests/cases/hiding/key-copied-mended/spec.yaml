# The key is hashed, also in a tombstone.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: {format: avro, schema: key.avsc}
  value: {format: json, fields: {id: int64, ssn: string}}
transforms:
  - replace_field: {exclude: ssn}
  - {sql: 'SELECT *, sha256(ssn) AS ssn', part: key}
sink: {dialect: kafka, topic: out, value: json, key: json}
