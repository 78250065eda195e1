# A log takes the delete whole, and the filter would lose it.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: int32
  value: {format: avro, schema: value.avsc}
transforms:
  - debezium: {deletes: rewrite}
  - keep_if: balance > 0
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, mode: insert}
