# The key is hashed as the value is.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: string
  value: {format: json, fields: {id: int64, ssn: string}}
transforms:
  - sql: SELECT id, sha256(ssn) AS ssn
  - {sql: 'SELECT sha256($key) AS ssn', part: key}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, mode: upsert, keys_from: key, tombstones: delete, keys: ssn}
