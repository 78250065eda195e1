source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: {format: string, window: time}
  value: {format: json, fields: {n: int64}}
transforms:
  - sql: SELECT $key AS item, $window_start AS hour, $window_start + INTERVAL '1 hour' AS until, n
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
  mode: upsert
  keys: [item, hour]
  tombstones: delete
errors: skip
