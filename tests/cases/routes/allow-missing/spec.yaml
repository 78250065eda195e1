# allow_missing leaves NULL where a route extracts nothing.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
routes:
  - {name: placed, record: Placed, extract: {id: order.id, who: order.customer}}
  - {name: paid, record: shop.Paid, extract: {id: order_id}}
  - {record: Ping, drop: true}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  allow_missing: true
  create: true
