# Columns are named after their last step, and numbered on a clash.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
transforms:
  - sql: SELECT name, address.street.*, address.street2.name AS streetName2 FROM people
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
