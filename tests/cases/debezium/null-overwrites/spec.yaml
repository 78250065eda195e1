# Debezium sends NULL for an unchanged array of floats. Without `before`, that must not replace a
# stored value: row 2 has none, and row 3's update is known to mean it.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: int32
  value: {format: avro, schema: value.avsc}
transforms:
  - debezium
errors: skip
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, mode: upsert, keys: id, keys_from: key}
