# A message is the whole value, as a payload is.
source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  value: {format: json, fields: {id: int64}}
transforms:
  - insert_field: {topic_field: origin}
sink: {dialect: kafka, topic: out, value: json}
