# Only the record can tell what a key of undeclared JSON holds.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: json
  value: {format: json, fields: {id: int64, ssn: string}}
transforms:
  - mask_field: ssn
sink: {dialect: kafka, topic: out, value: json}
errors: {action: skip}
