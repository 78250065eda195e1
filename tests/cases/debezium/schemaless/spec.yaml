# `fields` names the row's columns, one of them like a member of the envelope.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: json
  value: {format: json, fields: {id: int32, name: string, source: string}}
transforms:
  - debezium: {truncates: truncate}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, mode: upsert, keys: id}
