# sink.columns takes any spelling of a type, and the catalogue agrees with what kspec makes of it.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value:
    format: json
    fields:
      a: string
      b: timestamp
      c: decimal
      d: string
      e: array<int32>
      f: string
      g: float64
      h: string
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
  columns:
    a: UUID
    b: timestamptz(3)
    c: decimal(10)
    d: char
    e: int8[]
    f: interval day
    g: float(24)
    h: bit(3)
