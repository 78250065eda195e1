# A delete sets the mark and the added fields. Its zeros reach neither the row nor the filter.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: int32
  value: {format: avro, schema: value.avsc}
transforms:
  - debezium: {deletes: rewrite, add_fields: [op, lsn]}
  - keep_if: balance > 0
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, mode: upsert, keys: id, keys_from: key, newer_by: __lsn}
