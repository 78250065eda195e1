# The older record can be neither written nor left out.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [a, b]
  key: int64
  value: {format: json, fields: {name: string, total: int64, at: int64}}
routes:
  - {topic: a, extract: {name: name, at: at}}
  - {topic: b, extract: {total: total, at: at}}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
  mode: upsert
  keys: id
  keys_from: key
  table: t
  allow_missing: true
