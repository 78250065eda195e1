# A handler hears of a row that leaves, but not what it has become.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: int32
  value: {format: avro, schema: value.avsc}
transforms:
  - debezium
  - keep_if: region = 'eu'
sink: {dialect: c, handler: handler.c}
