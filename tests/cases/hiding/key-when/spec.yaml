# A tombstone has no id, so it would bring the key in the clear.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: {format: json, fields: {ssn: string}}
  value: {format: json, fields: {id: int64, ssn: string}}
transforms:
  - mask_field: ssn
    when: (id = 1) IS TRUE
  - sql: SELECT *, sha256(ssn) AS ssn
    part: key
    when: (id = 1) IS TRUE
sink: {dialect: kafka, topic: out, value: json, key: json}
