# Row 1 outlives a delete that is older, and row 2 does not outlive one of its own version.
# A delete without a version takes row 3.
source:
  brokers: ${KAFKA_BROKERS}
  topics: t
  value:
    format: json
    fields: {op: string, before: struct<id int32>, after: struct<id int32>, source: struct<lsn int64>}
transforms:
  - debezium: {add_fields: [lsn]}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, mode: upsert, keys: id, newer_by: __lsn}
