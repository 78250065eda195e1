source:
  brokers: localhost:1
  topics: [t]
  key: {format: json, fields: {id: string}}
  value: {format: connect_json, schema: value.json}
transforms: [debezium]
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
  keys_from: key
