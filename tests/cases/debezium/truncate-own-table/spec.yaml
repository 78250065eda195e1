# With a table each, a truncate leaves the other topic's rows.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [a, b]
  key: int32
  value: {format: avro, schema: value.avsc}
transforms:
  - debezium: {truncates: truncate}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, mode: upsert, keys: id, keys_from: key}
