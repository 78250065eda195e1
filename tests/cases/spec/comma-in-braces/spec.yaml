source: {brokers: "${KAFKA_BROKERS}", topics: orders, value: string}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  columns: {price: numeric(10,2), id: uuid}
