source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: uuid
  value: string
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  keys_from: key
  keys: k
  create: true
errors: skip
