# With `extract`, the payload is the value as it came.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: json
routes: [{extract: {id: id, ssn: ssn}}]
transforms:
  - sql: SELECT id, sha256(ssn) AS ssn
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, payload: true}
