# A topic is one table's name, dots and all, and SQL's keywords are ordinary column names.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [shop.public.orders, a-b]
  value: {format: avro, schema: value.avsc}
transforms:
  - flatten
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
