# Nor does PostgreSQL, in a detail, a type's complaint or a trigger's.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: json, fields: {id: int64, ssn: string, host: string}}
transforms:
  - sql: SELECT id, left(ssn, 3) AS ssn, host
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
errors: {action: skip}
