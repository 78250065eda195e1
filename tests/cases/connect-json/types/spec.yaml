# Connect's spellings. A default never stands in for a null. The last three records are bad.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: connect_json
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
errors: {action: skip}
