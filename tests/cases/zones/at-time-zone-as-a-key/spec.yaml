source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: json, fields: {at: timestamp}}
transforms:
  - sql: SELECT at AT TIME ZONE 'Europe/Oslo' AS at
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  mode: upsert
  keys: at
errors: skip
