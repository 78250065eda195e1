# The way out of unrelated-object.
source:
  brokers: ${KAFKA_BROKERS}
  topics: t
  key: int64
  value: {format: json, fields: {id: int64, name: string}}
transforms: [{keep_if: has(id)}]
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
  mode: upsert
  keys: id
  keys_from: key
