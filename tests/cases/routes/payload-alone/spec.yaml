# `extract: {}` leaves only the payload; without `extract` it shows what the transforms left.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
routes:
  - {record: Placed, extract: {}, table: whole}
  - {record: Paid, table: paid}
  - {drop: true}
transforms:
  - replace_field: {exclude: [payer]}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  payload: true
