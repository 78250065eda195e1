# Nor may such a NULL take a row out of a filter.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: int32
  value: {format: avro, schema: value.avsc}
transforms:
  - debezium
  - keep_if: emb IS NOT NULL
errors: skip
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, mode: upsert, keys: id, keys_from: key}
