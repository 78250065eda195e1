# A handler is given the key.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: {format: avro, schema: key.avsc}
  value: {format: json, fields: {id: int64, ssn: string}}
transforms:
  - mask_field: ssn
sink: {dialect: c, handler: ../../handler/computed-structs/handler.c}
