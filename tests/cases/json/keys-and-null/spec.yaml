# A key in JSON. A value that is the text null is a tombstone, as it is to Connect.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: {format: json, fields: {id: int64}}
  value: {format: json, fields: {name: string}}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
  mode: upsert
  keys_from: key
  tombstones: delete
errors: {action: skip}
