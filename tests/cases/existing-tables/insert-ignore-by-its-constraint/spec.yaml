# A table that has a unique index needs no keys.
source:
  brokers: ${KAFKA_BROKERS}
  topics: t
  value: {format: json, fields: {id: int64, name: string}}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  table: t
  mode: insert_ignore
  create: true
