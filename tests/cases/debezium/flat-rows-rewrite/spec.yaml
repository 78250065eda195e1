# Under `rewrite`, that row and a tombstone both set the mark, and change nothing else.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: int32
  value: {format: json, fields: {id: int32, name: string, __deleted: string}}
transforms:
  - debezium: {deletes: rewrite}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, mode: upsert, keys: id}
