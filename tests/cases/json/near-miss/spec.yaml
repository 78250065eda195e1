source:
  brokers: ${KAFKA_BROKERS}
  topics: t
  value: {format: json, fields: {id: int64, status: string, line1: string, buyer.userId: int64}}
transforms:
  - keep_if: staus = 'ok' AND buyer.user_id > 0
  - drop_if: status_code = 'x' OR line2 = 'x' OR ip = 'x'
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
