# A row that no longer passes is deleted, unless the update is older than the stored row.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: int32
  value: {format: avro, schema: value.avsc}
transforms:
  - debezium: {add_fields: lsn}
  - keep_if: region = 'eu'
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, mode: upsert, keys: id, keys_from: key, newer_by: __lsn}
