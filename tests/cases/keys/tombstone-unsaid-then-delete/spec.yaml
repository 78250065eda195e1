# One way out of tombstone-unsaid. A record without a key is no fault.
source:
  brokers: ${KAFKA_BROKERS}
  topics: t
  key: int64
  value: {format: json, fields: {id: int64, name: string}}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
  mode: upsert
  keys: id
  tombstones: delete
