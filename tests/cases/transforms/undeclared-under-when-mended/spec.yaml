source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  value: {format: json, fields: {id: int64, total: int32}}
transforms:
  - cast: {total: int64}
    when: id > 5
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
