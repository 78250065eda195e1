# Nothing is coerced, rounded or wrapped. Only the last record is good.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value:
    format: json
    fields:
      id: int64
      tiny: int8
      ratio: float64
      price: decimal(4,2)
      text: string
      flag: boolean
      at: timestamp
      raw: bytes
      list: array<int32>
      inner.n: int32
transforms: flatten
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
errors: {action: skip}
