# Topics that fill different columns do not compete. It is the way out of shared-column.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [a, b]
  key: int64
  value: {format: json, fields: {name: string, total: int64, at: int64}}
routes:
  - {topic: a, extract: {name: name}}
  - {topic: b, extract: {total: total}}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
  mode: upsert
  keys: id
  keys_from: key
  table: t
  allow_missing: true
