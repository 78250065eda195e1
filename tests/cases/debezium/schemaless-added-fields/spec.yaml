# A path into `source` gives an added field its type.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: json
  value: {format: json, fields: {id: int32, name: string, source.lsn: int64}}
transforms:
  - debezium: {add_fields: lsn}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, mode: upsert, keys: id, newer_by: __lsn}
