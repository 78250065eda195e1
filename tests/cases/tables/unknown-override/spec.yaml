# `columns` and `delete_keys` name columns that exist.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: string
  value: {format: avro, schema: value.avsc}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  columns: {username: text}
  tombstones: delete
  delete_keys: [owner]
