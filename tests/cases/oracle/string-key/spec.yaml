# A key that is text converts to its column's type, in a write as in a delete.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: string
  value: {format: json, fields: {name: string}}
errors: skip
sink:
  dialect: oracle
  url: ${DATABASE_URL}
  mode: upsert
  keys: id
  keys_from: key
  tombstones: delete
  columns: {id: NUMBER(19)}
