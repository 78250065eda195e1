# A hash keeps the rows apart.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: json, fields: {id: int64, ssn: string}}
transforms:
  - sql: SELECT *, sha256(CAST(ssn AS string)) AS ssn
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, mode: upsert, keys: ssn}
