# Without fields, any path can be read. It is absent under anything but an object.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: json
transforms:
  - sql: SELECT order.id AS id, has(order.id) AS has_id, order.lines[0] AS first, order FROM t
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
