# The default goes by each route's mode: a tombstone leaves what was inserted.
source:
  brokers: ${KAFKA_BROKERS}
  topics: t
  key: int64
  value: {format: json, fields: {id: int64, name: string}}
routes:
  - {when: "name = 'a'", table: log, mode: insert}
  - {table: people}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
  mode: upsert
  keys: id
  keys_from: key
