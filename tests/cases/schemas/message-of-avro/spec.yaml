# Only Protobuf has several messages in a schema.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc, message: Row}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
