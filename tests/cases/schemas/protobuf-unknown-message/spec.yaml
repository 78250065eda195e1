# The message's name is misspelt.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: protobuf, schema: value.proto, message: shop.Ordr}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
