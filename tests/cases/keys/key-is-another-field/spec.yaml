# The tombstone of customer 7 would delete order 7.
source:
  brokers: ${KAFKA_BROKERS}
  topics: t
  key: int64
  value: {format: json, fields: {order_id: int64, customer: int64}}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
  mode: upsert
  keys: order_id
  tombstones: delete
