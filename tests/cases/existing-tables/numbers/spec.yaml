# A number goes into a narrower column only if it stays the same.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value:
    format: json
    fields:
      id: int32
      small: int64
      whole: int64
      price: decimal
      hundreds: decimal
      ratio: float64
      count: decimal
      exact: float64
      wide: int64
sink:
  dialect: postgres
  url: ${DATABASE_URL}
errors: {action: skip}
