# A slip in an --input file has a line and a column.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: json, fields: {id: int32}}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
