# A key that is copied as bytes holds the field too.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: {format: avro, schema: key.avsc}
  value: {format: json, fields: {id: int64, ssn: string}}
transforms:
  - replace_field: {exclude: ssn}
sink: {dialect: kafka, topic: out, value: json}
