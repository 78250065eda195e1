# The way out of key-is-another-field.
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
  delete_keys: customer
