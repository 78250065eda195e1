# It leaves the table that it was in, but not a log.
source:
  brokers: ${KAFKA_BROKERS}
  topics: t
  compacted: true
  key: int64
  value: {format: json, fields: {id: int64, public: boolean}}
routes:
  - {when: public, table: shown}
  - {when: public IS NULL, table: log, mode: insert}
  - {table: hidden}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
  mode: upsert
  keys: id
  keys_from: key
