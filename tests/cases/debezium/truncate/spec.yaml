# Rows before a truncate go, and rows after it stay.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: {format: avro, schema: key.avsc}
  value: {format: avro, schema: value.avsc}
transforms:
  - debezium: {truncates: truncate}
  - replace_field: {renames: {id: doc}}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  mode: upsert
  keys: [doc]
  create: true
