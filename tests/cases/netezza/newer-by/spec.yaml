source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value:
    format: json
    fields:
      op: string
      source: struct<lsn int64>
      before: struct<id int32>
      after: struct<id int32, b boolean, t int8, s int16, f float32, d float64, n decimal(9,2), y bytes, day date, clock time, u uuid>
transforms:
  - debezium: {truncates: truncate, add_fields: [lsn]}
sink:
  dialect: netezza
  url: ${ODBC_URL}
  table: replica
  mode: upsert
  keys: [id]
  newer_by: __lsn
  create: true
  delivery: at_least_once
