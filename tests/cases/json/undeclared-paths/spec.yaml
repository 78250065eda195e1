# Without fields, any path can be read, and is json.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: json
transforms:
  - extract_field: {field: order}
  - hoist_field: {field: order}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
