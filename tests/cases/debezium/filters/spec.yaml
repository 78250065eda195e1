# Deletes and truncates are filtered by their envelope, but not by their row.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
transforms:
  - debezium: {add_fields: table, truncates: truncate}
  - replace_field: {renames: {__table: origin}}
  - keep_if: origin IN ('a', 'b') AND region = 'eu'
  - drop_if: NOT (origin = 'a') OR body IS NULL
sink: {dialect: postgres, url: "${DATABASE_URL}", mode: upsert, keys: [id]}
