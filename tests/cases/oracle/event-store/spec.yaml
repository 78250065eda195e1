source: {brokers: "${KAFKA_BROKERS}", topics: [events], key: string, value: json}
routes:
  - when: has(order.id)
    extract: {order_id: order.id, kind: "'placed'", customer: order.customer, at: at}
transforms:
  - cast: {order_id: int64, at: timestamp}
sink:
  dialect: oracle
  url: ${ODBC_URL}
  schema: SHOP
  identifiers: upper
  payload: true
  coordinates: true
  mode: upsert
  keys: [order_id, kind]
  tombstones: delete
  delete_keys: [order_id]
  indexing: {distribute: [order_id], partitions: 8, cluster: [customer, kind], zonemap: [at]}
  create: true
errors: {action: dead_letter, table: REJECTED}
