# A path is an error when no version has it.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
transforms:
  - sql: SELECT nmae, address.stret.name FROM people WHERE address.city = "Bath"
sink:
  dialect: postgres
  url: ${DATABASE_URL}
