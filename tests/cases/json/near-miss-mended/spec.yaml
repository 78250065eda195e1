source:
  brokers: ${KAFKA_BROKERS}
  topics: t
  value: {format: json, fields: {status: string, date: date, data: string}}
transforms:
  - keep_if: status = 'ok' AND data = 'x'
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
