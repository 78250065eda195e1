source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  value: {format: json, fields: {id: int64}}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
