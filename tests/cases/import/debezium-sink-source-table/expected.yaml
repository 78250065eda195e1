# Imported from Debezium's JDBC sink. Stop the connector before this runs.
# Set KAFKA_BROKERS: the worker's bootstrap.servers.
# Set DATABASE_URL: the connector used "postgresql://db/shop".
name: orders
source:
  brokers: ${KAFKA_BROKERS}
  topics: [erp.public.a, erp.public.b]
  # The connector's own group, so kspec goes on from its offsets.
  group: connect-orders
  # Assumed: the config names no value.converter. To take the worker's, import with --worker FILE.
  value: connect_json
transforms:
  # Assumed: the source does not flatten deletes into rows with __deleted. To keep such rows, set
  #   `deletes: rewrite`.
  - debezium: {deletes: drop, truncates: skip}
  # Assumed: a topic's name ends with that of its source table.
  - regex_router:
      regex: .*\.([^.]*)
      replacement: $1
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  table: ${topic}
  identifiers: lower
  mode: upsert
  keys: [id]
  tombstones: skip
  time_zone: UTC
