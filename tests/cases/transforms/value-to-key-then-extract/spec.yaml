source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  key: string
  value: {format: avro, schema: value.avsc}
transforms:
  - value_to_key: id
  - extract_field: id
    part: key
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, mode: upsert, keys_from: key, keys: id, tombstones: delete}
