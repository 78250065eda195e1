# A star takes the declared members.
source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  value: {format: json, fields: {id: int64}}
transforms:
  - sql: SELECT *, id + 1 AS next FROM orders
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, payload: true}
