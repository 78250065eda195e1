# The field is excluded there.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: json, fields: {id: int64, customer.name: string, customer.ssn: string}}
transforms:
  - sql: SELECT *, sha256(customer.ssn) AS hash
  - replace_field: {exclude: customer.ssn}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
