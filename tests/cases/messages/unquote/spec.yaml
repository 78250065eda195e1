source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value:
    format: json
    fields: {id: int64, ok: boolean, detail.size: int32, lines: array<struct<count int32>>, note: string}
    unquote: [id, ok, detail, detail.size, "lines[].count"]
sink:
  dialect: postgres
  url: ${DATABASE_URL}
errors: skip
