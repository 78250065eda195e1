# Along a path, the first step that is null or absent decides.
source:
  brokers: ${KAFKA_BROKERS}
  topics: t
  key: int64
  value: {format: json, fields: {a.d.id: int64}}
transforms: [{extract_field: {field: a.d, field_syntax_version: v2}}]
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
  mode: upsert
  keys: id
  keys_from: key
errors: skip
