# A field's type is in a file that is not there.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: protobuf, schema: value.proto}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
