# MySQL's events always have whole old rows.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: int32
  value: {format: avro, schema: value.avsc}
transforms:
  - debezium
  - keep_if: active
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, mode: upsert, keys: email}
