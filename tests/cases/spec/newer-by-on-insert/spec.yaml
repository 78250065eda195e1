source: {brokers: "${KAFKA_BROKERS}", topics: orders, value: string}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  newer_by: at
  delete_keys: id
