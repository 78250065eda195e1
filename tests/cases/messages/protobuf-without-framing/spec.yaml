source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: protobuf, framing: none, schema: value.proto, message: Order}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
errors: skip
