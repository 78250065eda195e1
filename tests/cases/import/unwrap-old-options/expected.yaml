# Imported from Confluent's JDBC sink. Stop the connector before this runs.
# Set KAFKA_BROKERS: the worker's bootstrap.servers.
# Set DATABASE_URL: the connector used "postgresql://db/shop".
name: orders
source:
  brokers: ${KAFKA_BROKERS}
  topics: [orders]
  # The connector's own group, so kspec goes on from its offsets.
  group: connect-orders
  key: connect_json
  value: connect_json
transforms:
  - debezium: {deletes: delete, truncates: skip}
# Differs: a null stays NULL, where Connect wrote the schema's default.
# Differs: Debezium's dates and times keep their types, where Connect wrote numbers. For such a
#   column, which `kspec check --target` finds, add `cast: {field: int64}`.
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  table: ${topic}
  mode: upsert
  keys_from: key
