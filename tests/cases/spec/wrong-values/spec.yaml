version: 2
name: bin/orders
source: {brokers: "${KAFKA_BROKERS}", topics: orders, value: string}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  mode: upsret
  create: maybe
  table: ""
  keys: [id, id]
runtime:
  workers: ${WORKERS:-0}
  batch: {linger: 50, bytes: 2GiB}
