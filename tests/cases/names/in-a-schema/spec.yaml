# The program refuses a name that starts with that of a schema, even from a variable.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: json, fields: {id: int64, kind: string}}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  table: ${TABLE}
  create: true
