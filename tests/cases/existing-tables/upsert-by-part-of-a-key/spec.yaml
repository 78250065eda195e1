# Three rows have this id, and none is touched.
source:
  brokers: ${KAFKA_BROKERS}
  topics: t
  value: {format: json, fields: {id: int64, name: string}}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  table: t
  mode: upsert
  keys: id
  tombstones: skip
