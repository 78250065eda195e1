# ${route} gives each route a table, and a tombstone deletes from all of them.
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
  table: ${topic}_${route}
  tombstones: delete
  delete_keys: [id]
  create: true
