source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  key: &text {format: String}
  value: {<<: *text}
transforms:
  hoist_field: line
sink: {dialect: Postgres, url: "${DATABASE_URL}", create: yes}
