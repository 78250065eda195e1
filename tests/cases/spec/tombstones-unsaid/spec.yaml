source: {brokers: "${KAFKA_BROKERS}", topics: orders, value: string}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  mode: upsert
  keys_from: key
  keys: id
