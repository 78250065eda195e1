source:
  brokers: localhost:1
  topics: [t]
  key: json
  value: {format: json, fields: {_id: string, visits: int64}}
transforms: [debezium: {documents: true, deletes: rewrite}]
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
  keys: _id
  mode: upsert
  payload: true
