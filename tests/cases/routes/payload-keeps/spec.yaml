# Masking a column would not mask the payload.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
routes:
  - {name: placed, record: Placed, extract: {id: order.id, who: order.customer}}
  - {name: paid, record: shop.Paid, extract: {id: order_id, who: payer}}
  - {record: Ping, drop: true}
transforms:
  - mask_field: {fields: [who]}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  payload: true
