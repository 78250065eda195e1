# The object that counts is the one that the row is made of.
source:
  brokers: ${KAFKA_BROKERS}
  topics: t
  key: int64
  value: {format: json, fields: {d.id: int64, d.name: string}}
transforms: [{extract_field: d}]
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
  mode: upsert
  keys: id
  keys_from: key
errors: skip
