# A key is compared as a tombstone's would be converted.
source:
  brokers: ${KAFKA_BROKERS}
  topics: t
  key: string
  value: {format: json, fields: {id: int64}}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
  mode: upsert
  keys: id
  tombstones: delete
errors: skip
