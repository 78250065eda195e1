# Each of the delete keys is compared with its namesake in the key.
source:
  brokers: ${KAFKA_BROKERS}
  topics: t
  key: json
  value: {format: json, fields: {id: uuid, part: int32}}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
  mode: upsert
  keys: [id, part]
  tombstones: delete
errors: skip
