# A test of the primary key is certain, so tenant b's row 1 never removes tenant a's.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: {format: avro, schema: key.avsc}
  value: {format: avro, schema: value.avsc}
transforms:
  - debezium
  - keep_if: tenant = 'a' AND public
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, mode: upsert, keys: id}
