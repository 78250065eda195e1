# Two topics that fill the same columns are like two partitions.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [a, b]
  key: int64
  value: {format: json, fields: {id: int64, name: string}}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
  mode: upsert
  keys: id
  keys_from: key
  table: t
