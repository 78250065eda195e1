source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: {format: csv, delimiter: tab, fields: {shop: string, id: int64}}
  value: {format: csv, fields: {name: string, note: string, at: timestamp}}
transforms:
  - sql: SELECT $key.shop, $key.id, name, note, CAST(at AS string) AS at
sink:
  dialect: postgres
  url: ${DATABASE_URL}
errors: skip
