source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  value: string
transforms:
  - timestamp_router: {timestamp_format: yyyy_MM}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
errors: skip
