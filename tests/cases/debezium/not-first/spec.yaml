# `debezium` comes first.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: {format: avro, schema: key.avsc}
  value: {format: avro, schema: value.avsc}
transforms: [flatten, debezium]
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  mode: upsert
  keys: [id]
  create: true
