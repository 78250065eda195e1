source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  key: string
  value: string
transforms:
  - hoist_field: line
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, mode: upsert, keys_from: key, keys: k, tombstones: delete}
