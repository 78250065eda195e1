# Row 1 enters the filter, so nothing stored can say whether its NULL is meant. Row 2 has a stored
# NULL, and row 3 a value that must stay.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: int32
  value: {format: avro, schema: value.avsc}
transforms:
  - debezium: {add_fields: lsn}
  - keep_if: n > 0
errors: skip
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, mode: upsert, keys: id, keys_from: key, newer_by: __lsn}
