# The member is declared and excluded; the others are still carried.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: json, fields: {id: int64, ssn: string}}
transforms:
  - sql: SELECT *, sha256(ssn) AS hash
  - {replace_field: {exclude: ssn}}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, payload: true}
