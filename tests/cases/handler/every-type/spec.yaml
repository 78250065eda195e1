# Each type reaches the handler in its C form.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: string
  value: {format: avro, schema: value.avsc}
sink:
  dialect: c
  handler: handler.c
