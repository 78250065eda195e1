# The star brings the struct that holds the field.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: json, fields: {id: int64, customer.name: string, customer.ssn: string}}
transforms:
  - sql: SELECT *, sha256(customer.ssn) AS hash
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
