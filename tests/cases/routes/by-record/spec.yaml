# A union of records is routed by name. A tombstone deletes the whole series, and a later event stays.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: string
  value: {format: avro, schema: value.avsc}
routes:
  - {name: placed, record: Placed, extract: {id: order.id, who: order.customer}}
  - {name: paid, record: shop.Paid, extract: {id: order_id, who: payer}}
  - {record: Ping, drop: true}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  payload: true
  tombstones: delete
  delete_keys: [id]
  create: true
