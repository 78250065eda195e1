source:
  brokers: ${KAFKA_BROKERS}
  topics_regex: "shop\..*"
  value: string
sink: {dialect: postgres, url: "${DATABASE_URL}"}
