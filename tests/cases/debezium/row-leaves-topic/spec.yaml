# A topic gets a tombstone for an update that takes a row out of it, and none for an insert.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: int32
  value: {format: avro, schema: value.avsc}
transforms:
  - debezium
  - keep_if: region = 'eu'
sink: {dialect: kafka, topic: out, value: json}
