# A value that is not a struct fills one column.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: int32
  value: string
errors: skip
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  keys_from: key
  keys: [id]
  tombstones: error
