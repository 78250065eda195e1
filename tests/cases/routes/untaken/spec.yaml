# Each known record type needs a route.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
routes:
  - {name: placed, record: Placed, extract: {id: order.id, who: order.customer}}
  - {name: paid, record: shop.Paid, extract: {id: order_id, who: payer}}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
