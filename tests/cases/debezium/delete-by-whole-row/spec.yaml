# With whole old rows any field can be the key. An update of it leaves no row behind, and row 4,
# which never passed the filter, does not remove row 3.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: int32
  value: {format: avro, schema: value.avsc}
transforms:
  - debezium: {replica_identity: full}
  - keep_if: active
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, mode: upsert, keys: email}
