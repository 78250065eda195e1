# Without `extract`, the payload is what the transforms have left.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: json
transforms:
  - sql: SELECT id, sha256(ssn) AS ssn
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, payload: true}
