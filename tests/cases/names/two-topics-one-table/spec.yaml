# Respelling does not merge topics.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [a.b, a-b]
  value: {format: json, fields: {id: int64, kind: string}}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  identifiers: snake_case
  create: true
