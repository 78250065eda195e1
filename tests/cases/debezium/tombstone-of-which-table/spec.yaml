# Nothing that happens to another source table removes a row, and a lone tombstone does not say
# which table it is of.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: int32
  value: {format: avro, schema: value.avsc}
transforms:
  - debezium: {add_fields: table}
  - keep_if: __table = 'orders'
errors: skip
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, mode: upsert, keys: id, keys_from: key}
