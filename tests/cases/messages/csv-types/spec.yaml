source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value:
    format: csv
    fields: {id: int16, name: string, ok: boolean, ratio: float32, cost: "decimal(6,2)", raw: bytes,
             day: date, clock: time, at: timestamp, ref: uuid, extra: json}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
errors: skip
