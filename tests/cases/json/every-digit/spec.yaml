# No number passes through a float on its way to a column or to jsonb.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: json, fields: {id: int64, amount: decimal, inner.n: decimal}}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
