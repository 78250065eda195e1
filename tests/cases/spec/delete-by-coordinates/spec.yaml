source: {brokers: "${KAFKA_BROKERS}", topics: orders, value: string}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  keys_from: kafka
  tombstones: delete
