source:
  broker: ${KAFKA_BROKERS}
  topics: orders
  value: string
sink: {dialect: postgres, url: "${DATABASE_URL}"}
mode: upsert
runtime: {threads: 2}
