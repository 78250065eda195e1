# The header is dropped once it is hashed.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: json, fields: {id: int64, ssn: string}}
transforms:
  - sql: SELECT id, sha256($headers.user) AS who
  - drop_headers: user
sink: {dialect: kafka, topic: out, value: json}
