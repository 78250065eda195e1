# They are made of what is left.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: json, fields: {id: int64, ssn: string}}
transforms:
  - sql: SELECT *, sha256(ssn) AS ssn
  - value_to_key: ssn
  - mask_field: id
  - header_from: {fields: id, headers: who, operation: copy}
sink: {dialect: kafka, topic: out, value: json, key: json, tombstones: skip}
