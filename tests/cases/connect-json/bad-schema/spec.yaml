source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: connect_json, schema: value.json}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
