# The hash in the key keeps rows apart, and lets a tombstone find its own.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: {format: avro, schema: key.avsc}
  value: {format: json, fields: {id: int64, ssn: string}}
transforms:
  - mask_field: ssn
  - {sql: 'SELECT *, sha256(ssn) AS ssn', part: key}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, mode: upsert, keys_from: key, tombstones: delete}
