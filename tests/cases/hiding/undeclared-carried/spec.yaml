# The star carries undeclared members into the payload.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: json, fields: {id: int64}}
transforms:
  - sql: SELECT *, sha256(ssn) AS hash
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, payload: true}
