name: orders
source:
  brokers: ${KAFKA_BROKERS}
  topics: ${TOPIC}
  group: ${GROUP:-kspec-orders}
  value: {format: json, fields: {id: int64}}
transforms:
  - timestamp_router: {topic_format: "orders; with a name that is escaped é ${timestamp}"}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
