source:
  brokers: ${KAFKA_BROKERS}
  topics: orders.*
  topics_regex: orders-(eu|us
  value: string
sink: {dialect: postgres, url: "${DATABASE_URL}"}
