# How keywords give types, across the drafts.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: json_schema, schema: value.json}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
errors: {action: skip}
