# Every column that cannot hold its field is reported before anything is written.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value:
    format: json
    fields:
      at: timestamp
      millis: int64
      amount: string
      ratio: float64
      blob: bytes
      tags: array<string>
      wait: int64
sink:
  dialect: postgres
  url: ${DATABASE_URL}
