# The fields of a composite type follow the rules of columns, and no key of an hstore is dropped.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: json, fields: {id: int32, m: string, h: string, j: json}}
errors: skip
sink:
  dialect: postgres
  url: ${DATABASE_URL}
