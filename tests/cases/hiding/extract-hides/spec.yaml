# `extract` can hide a field by itself.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: json
routes:
  - extract:
      card: right(card, 4)
      ssn: hmac_sha256('${KEY:-k}', ssn)
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, payload: true}
