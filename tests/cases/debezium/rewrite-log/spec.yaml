# With whole old rows, the log has the deletes of the rows that it has.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: int32
  value: {format: avro, schema: value.avsc}
transforms:
  - debezium: {deletes: rewrite, replica_identity: full}
  - keep_if: balance > 10
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, mode: insert}
