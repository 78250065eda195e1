# Debezium has a placeholder for an array of strings, and none for one of floats.
# A topic has no stored value to check that NULL by, so an update without `before` is bad.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
transforms:
  - debezium
sink: {dialect: kafka, topic: out, value: json}
errors: {action: skip}
