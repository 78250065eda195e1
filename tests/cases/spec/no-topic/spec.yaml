source:
  brokers: ${KAFKA_BROKERS}
  value: string
sink: {dialect: postgres, url: "${DATABASE_URL}"}
