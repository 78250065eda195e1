source:
  brokers: ${KAFKA-BROKERS}
  topics: ${TOPIC:orders}
  group: sink-${topic}
  value: string
sink:
  dialect: postgres
  url: ${DATABASE_URL
  mode: ${MODE}
