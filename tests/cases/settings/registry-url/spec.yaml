source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  value: avro
  registry: registry:8081
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
