# A star needs to know the fields.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: json
transforms:
  - sql: SELECT *, 1 AS one
sink:
  dialect: postgres
  url: ${DATABASE_URL}
