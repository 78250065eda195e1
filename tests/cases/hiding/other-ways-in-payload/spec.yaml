# A constant, a CASE around a hash, and `include` after `extract` all hide a field.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: json
routes: [{extract: {id: id, pin: pin, ssn: ssn, card: card}}]
transforms:
  - sql: SELECT *, '***' AS pin
  - sql: SELECT *, CASE WHEN id = '1' THEN sha256(ssn) ELSE ssn END AS ssn
  - replace_field: {include: [id, pin, ssn]}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, payload: true}
