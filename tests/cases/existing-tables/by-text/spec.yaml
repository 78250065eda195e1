# PostgreSQL parses these types itself, and would cut the values of all but the first record.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value:
    format: json
    fields: {id: int32, wait: string, clock: string, cash: decimal, label: string, grade: string}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
errors: {action: skip}
