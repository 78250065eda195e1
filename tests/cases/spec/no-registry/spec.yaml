source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  key: {format: string, schema: key.avsc, fields: {id: int64}}
  value: {format: avro, strategy: record}
sink: {dialect: postgres, url: "${DATABASE_URL}"}
