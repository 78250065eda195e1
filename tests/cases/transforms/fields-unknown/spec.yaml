source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  value: json
transforms:
  - insert_field: {topic_field: topic}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
