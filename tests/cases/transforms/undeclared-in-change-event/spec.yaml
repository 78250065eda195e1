# The payload is the whole row.
source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  value: {format: json, fields: {op: string, after.id: int64}}
transforms:
  - debezium: {deletes: drop}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, payload: true}
