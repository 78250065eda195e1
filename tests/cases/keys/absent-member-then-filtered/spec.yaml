# The way out of absent-member.
source:
  brokers: ${KAFKA_BROKERS}
  topics: t
  key: int64
  value: {format: json, fields: {d.id: int64, d.name: string}}
transforms: [{keep_if: has(d)}, {extract_field: d}]
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
  mode: upsert
  keys: id
  keys_from: key
