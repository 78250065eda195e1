# Lengths count characters, and trailing spaces, which PostgreSQL would cut, count too.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value:
    format: json
    fields:
      id: int32
      name: string
      code: string
      label: int64
sink:
  dialect: postgres
  url: ${DATABASE_URL}
errors: {action: skip}
