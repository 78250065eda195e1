source:
  brokers: ${KAFKA_BROKERS}
  topics: [orders, ${STAGE}-payments]
  value: string
sink: {dialect: postgres, url: "${DATABASE_URL}"}
