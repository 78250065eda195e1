# MySQL's TIME is a duration too.
source:
  brokers: localhost:1
  topics: [t]
  value: connect_json
transforms: [debezium, cast: {casted: int64}]
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
  keys: id
  columns: {span: interval, count: bigint}
errors: skip
