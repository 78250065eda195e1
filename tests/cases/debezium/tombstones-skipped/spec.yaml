# The way out where a tombstone cannot tell its row.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: int32
  value: {format: avro, schema: value.avsc}
transforms:
  - debezium: {add_fields: table}
  - keep_if: __table = 'orders'
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, mode: upsert, keys: id, keys_from: key, tombstones: skip}
