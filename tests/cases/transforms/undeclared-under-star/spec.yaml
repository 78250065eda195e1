# A star takes undeclared members too, but for those that are renamed or replaced.
source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  value: {format: json, fields: {id: int64}}
transforms:
  - sql: SELECT *, id + 1 AS next, a AS b, length(c) AS c FROM orders
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, payload: true}
