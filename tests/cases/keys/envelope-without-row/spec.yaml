# A record with nothing to extract holds no row that could leave.
source:
  brokers: ${KAFKA_BROKERS}
  topics: t
  compacted: true
  key: int64
  value: {format: json, fields: {type: string, d.name: string}}
transforms: [{drop_if: "type = 'ping'"}, {extract_field: d}]
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
  mode: upsert
  keys: id
  keys_from: key
