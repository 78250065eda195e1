# The source has flattened the events: a delete is a tombstone, a placeholder keeps the stored
# value, and a row that leaves the filter goes.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: {format: connect_json, schema: key.json}
  value: {format: connect_json, schema: value.json}
transforms:
  - debezium
  - keep_if: n > 0
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, mode: upsert, keys_from: key}
