# What is hidden in the key is in the value too.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: {format: avro, schema: key.avsc}
  value: {format: json, fields: {id: int64, ssn: string}}
transforms:
  - {sql: 'SELECT *, sha256(ssn) AS ssn', part: key}
sink: {dialect: kafka, topic: out, value: json, key: json}
