source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  value: {format: avro, schema: order.avsc}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
