# A field that is extracted as it is too is no secret.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: json
routes:
  - extract:
      area: left(ssn, 3)
      ssn: ssn
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, payload: true}
