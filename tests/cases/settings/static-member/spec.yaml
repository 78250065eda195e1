source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  value: {format: json, fields: {id: int64}}
  properties:
    group.instance.id: ${POD_NAME}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
runtime: {workers: 2}
