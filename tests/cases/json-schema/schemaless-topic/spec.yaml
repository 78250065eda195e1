# With the format json, a schema types records that have no framing, and other paths can be read.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: json, schema: value.json}
transforms:
  - value_to_key: {fields: [id, note]}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
  mode: upsert
  keys_from: key
  tombstones: skip
errors: {action: skip}
