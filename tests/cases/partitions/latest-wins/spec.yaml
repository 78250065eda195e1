# Across partitions the timestamps decide, and within one the offsets.
source:
  brokers: ${KAFKA_BROKERS}
  topics: t
  key: int64
  value: {format: json, fields: {id: int64, name: string}}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
  mode: upsert
  keys: id
