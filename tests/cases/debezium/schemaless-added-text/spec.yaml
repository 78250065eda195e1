source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: json, fields: {id: int64}}
transforms:
  - debezium: {add_fields: [op, table]}
sink: {dialect: postgres, url: "${DATABASE_URL}", keys: id, create: true}
