# A local file with an import. Each record's indexes say which message it is.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: protobuf, schema: protos/shop/events.proto}
routes:
  - {name: placed, record: Placed, table: placed}
  - {name: cancelled, record: Cancelled, table: cancelled}
  - {record: Ping, drop: true}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
errors: {action: skip}
