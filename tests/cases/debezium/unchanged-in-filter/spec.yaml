# A filter cannot judge a value that the source left out.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: {format: avro, schema: key.avsc}
  value: {format: avro, schema: value.avsc}
transforms:
  - debezium
  - keep_if: body = 'b'
errors: skip
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  mode: upsert
  keys: [id]
  create: true
