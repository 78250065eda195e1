# The other branch of a oneof is no tombstone, for a topic either.
source:
  brokers: ${KAFKA_BROKERS}
  topics: t
  key: int64
  value: {format: protobuf, schema: event.proto}
transforms: [{extract_field: row}]
sink: {dialect: kafka, topic: out, value: json}
errors: skip
