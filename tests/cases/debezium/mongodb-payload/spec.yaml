source:
  brokers: localhost:1
  topics: [t]
  key: connect_json
  value: connect_json
transforms: [debezium]
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
  keys_from: key
  payload: true
