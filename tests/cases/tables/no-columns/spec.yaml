# Schemaless JSON needs fields, or a payload.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: json
sink:
  dialect: postgres
  url: ${DATABASE_URL}
