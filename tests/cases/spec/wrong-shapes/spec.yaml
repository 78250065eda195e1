source: {brokers: "${KAFKA_BROKERS}", topics: orders, value: string}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  table: [a, b]
  keys: {id: int64}
  columns: id
  create:
  schema: null
runtime: 2
