source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: {format: string, window: time}
  value: int64
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  mode: upsert
  keys_from: key
  keys: [item, window_start]
  delete_keys: item
