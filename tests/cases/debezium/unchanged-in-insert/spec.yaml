# An insert has no stored value to keep.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: {format: avro, schema: key.avsc}
  value: {format: avro, schema: value.avsc}
transforms: [debezium]
errors: skip
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  mode: insert
  keys: [id]
  create: true
