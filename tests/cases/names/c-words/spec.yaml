# Fields named like C's keywords, macros and the generated code's own names; and three that differ
# only in what a C name leaves out.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
transforms:
  - flatten
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
