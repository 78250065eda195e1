# Each spelling of an unchanged TOAST value keeps the stored one, even in a NOT NULL column.
# With no stored row to keep it from, the record is bad.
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
  mode: upsert
  keys: [id]
  create: true
