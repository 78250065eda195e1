source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value:
    format: json
    fields:
      id: int46
      a..b: string
      customer: string
      customer.name: string
      order.id: int64
      order: json
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
