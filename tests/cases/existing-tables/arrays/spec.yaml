# Each element is held to its type as a column would be.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value:
    format: json
    fields:
      id: int32
      counts: array<int64>
      prices: array<decimal>
      moods: array<string>
      tokens: array<string>
      addresses: array<string>
      points: array<struct<x int32>>
sink:
  dialect: postgres
  url: ${DATABASE_URL}
errors: {action: skip}
