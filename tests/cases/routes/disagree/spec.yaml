# Routes that share a table agree on its columns.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
routes:
  - {name: placed, record: Placed, extract: {id: order.id, who: order.customer}}
  - {name: paid, record: shop.Paid, extract: {id: payer}}
  - {record: Ping, drop: true}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
