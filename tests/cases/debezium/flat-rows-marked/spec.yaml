# A flattened row that is marked as deleted is a delete.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: int32
  value: {format: json, fields: {id: int32, name: string, __deleted: string}}
transforms:
  - debezium
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, mode: upsert, keys: id}
