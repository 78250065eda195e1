# An int64 key and a string value; then keys and values of other formats.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: int64
  value: string
transforms:
  - hoist_field: {field: text}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
  mode: upsert
  keys: [id]
  keys_from: key
  tombstones: skip
errors: {action: skip}
