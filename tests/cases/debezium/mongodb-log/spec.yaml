source:
  brokers: localhost:1
  topics: [t]
  key: connect_json
  value: {format: connect_json, fields: {_id: string, name: string}}
transforms: [debezium: {deletes: rewrite, add_fields: op}]
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
  mode: insert
