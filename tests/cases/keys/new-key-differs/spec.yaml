# A tombstone has the key that value_to_key replaces, so that one is compared.
source:
  brokers: ${KAFKA_BROKERS}
  topics: t
  key: int64
  value: {format: json, fields: {id: int64, name: string}}
transforms: [{value_to_key: id}]
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
  mode: upsert
  keys: id
  keys_from: key
  tombstones: delete
errors: skip
