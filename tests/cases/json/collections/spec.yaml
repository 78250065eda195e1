# Arrays, maps and structs within each other. The last record repeats a key of a map.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value:
    format: json
    fields:
      id: int32
      numbers: array<int64>
      grid: array<array<int32>>
      prices: map<decimal(5,2)>
      lines: array<struct<sku string, at date>>
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
errors: {action: skip}
