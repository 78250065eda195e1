# Two fields do not share a column because their names are cut, even in different routes.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: json, fields: {id: int64, kind: string}}
routes:
  - {when: id = 1, extract: {xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxa: id}}
  - {extract: {xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxb: id}}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  table: t
  allow_missing: true
