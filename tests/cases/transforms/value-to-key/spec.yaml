source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  value: {format: avro, schema: value.avsc}
transforms:
  - value_to_key: id
  - replace_field: {exclude: id}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, mode: upsert, keys_from: key, tombstones: skip}
