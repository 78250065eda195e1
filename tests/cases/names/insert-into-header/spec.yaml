# INSERT INTO takes no expression.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: json, fields: {id: int64, kind: string}}
transforms:
  - sql: INSERT INTO $headers.target SELECT *
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
