source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: json_schema, schema: value.json}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
