# With `part: key` the paths are the key's, so a tombstone is projected and filtered too.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: {format: json, fields: {shop: string, number: int32}}
  value: {format: json, fields: {total: decimal}}
transforms:
  - sql: SELECT shop || '-' || number AS id WHERE shop <> 'test'
    part: key
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  mode: upsert
  keys_from: key
  tombstones: delete
