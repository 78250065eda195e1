# An update follows the same default as an upsert.
source:
  brokers: ${KAFKA_BROKERS}
  topics: t
  key: int64
  value: {format: json, fields: {id: int64, name: string}}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
  mode: update
  keys: id
  keys_from: key
