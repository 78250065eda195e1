# A null member is a tombstone, and an absent one is not.
source:
  brokers: ${KAFKA_BROKERS}
  topics: t
  key: int64
  value: {format: json, fields: {d.id: int64, d.name: string}}
transforms: [{extract_field: d}]
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
  mode: upsert
  keys: id
  keys_from: key
errors: skip
