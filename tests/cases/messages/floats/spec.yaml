source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: float32
  value: float64
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  keys_from: key
  keys: k
errors: skip
