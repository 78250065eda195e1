source:
  brokers: ${KAFKA_BROKERS}
  topics_regex: *orders
  value: string
sink: {dialect: postgres, url: "${DATABASE_URL}"}
