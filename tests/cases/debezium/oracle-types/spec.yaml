# Oracle leaves a LOB out of `before`, and out of an update that keeps it.
source:
  brokers: localhost:1
  topics: [t]
  value: connect_json
transforms: [debezium]
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
  keys: id
  identifiers: lower
