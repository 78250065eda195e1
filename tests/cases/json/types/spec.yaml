# Each type from its usual spellings; then nulls, and nothing but the id.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value:
    format: json
    fields:
      id: int32
      flag: boolean
      tiny: int8
      single: float32
      double: float64
      price: decimal(10,2)
      text: string
      raw: bytes
      day: date
      clock: time
      at: timestamp
      uid: uuid
      any: json
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
