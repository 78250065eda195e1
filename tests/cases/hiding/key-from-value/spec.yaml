# The key and the header were made before the field was hidden.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: json, fields: {id: int64, ssn: string}}
transforms:
  - value_to_key: ssn
  - header_from: {fields: id, headers: who, operation: copy}
  - mask_field: [ssn, id]
sink: {dialect: kafka, topic: out, value: json, key: json, tombstones: skip}
