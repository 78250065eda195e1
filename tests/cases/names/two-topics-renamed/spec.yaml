# A way out of two-topics-one-table.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [a.b, a-b]
  value: {format: json, fields: {id: int64, kind: string}}
transforms:
  - regex_router: {regex: a-b, replacement: a_dash_b}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  identifiers: snake_case
  create: true
