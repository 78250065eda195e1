# Imported from Confluent's JDBC sink. Stop the connector before this runs.
# Set KAFKA_BROKERS: the worker's bootstrap.servers.
# Set DATABASE_URL: the connector used "postgresql://db/shop".
name: orders
source:
  brokers: ${KAFKA_BROKERS}
  topics: [erp.public.orders]
  # The connector's own group, so kspec goes on from its offsets.
  group: connect-orders
  value: connect_json
transforms:
  - debezium: {deletes: rewrite, truncates: skip, add_fields: [op, source.ts_ms, "table:origin"]}
  - regex_router:
      regex: '[^.]+\.[^.]+\.(.*)'
      replacement: $1
  - replace_field: {renames: {__op: cdc_op, __source_ts_ms: cdc_source_ts_ms, __origin: cdc_origin}}
# Differs: a null stays NULL, where Connect wrote the schema's default.
# Differs: Debezium's dates and times keep their types, where Connect wrote numbers. For such a
#   column, which `kspec check --target` finds, add `cast: {field: int64}`.
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  table: ${topic}
  mode: insert
  tombstones: skip
# Of no use to kspec: transforms.unwrap.add.headers.
