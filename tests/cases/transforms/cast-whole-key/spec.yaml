source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  key: string
  value: {format: avro, schema: value.avsc}
transforms:
  - cast: int64
    part: key
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, mode: upsert, keys_from: key, keys: k, tombstones: delete}
