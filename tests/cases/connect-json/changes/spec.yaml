# Each record's own schema counts, not the local file's. Both envelopes without a payload are
# tombstones.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: connect_json
  value: {format: connect_json, schema: value.json}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
  mode: upsert
  keys: [id]
  tombstones: delete
  evolve: true
