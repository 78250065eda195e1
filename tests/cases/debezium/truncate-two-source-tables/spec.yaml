# The same where one topic has both.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: int32
  value: {format: avro, schema: value.avsc}
transforms:
  - debezium: {truncates: truncate, add_fields: table}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, mode: upsert, keys: [__table, id]}
