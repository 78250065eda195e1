# The same for row 2, which an update of the primary key has made. Row 3 is a plain insert.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: int32
  value: {format: avro, schema: value.avsc}
transforms:
  - debezium
errors: skip
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, mode: upsert, keys: id, keys_from: key}
