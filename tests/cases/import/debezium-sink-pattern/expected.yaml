# Imported from Debezium's JDBC sink. Stop the connector before this runs.
# Set KAFKA_BROKERS: the worker's bootstrap.servers.
# Set DATABASE_URL: the connector used "postgresql://db/shop".
name: orders
source:
  brokers: ${KAFKA_BROKERS}
  topics_regex: erp\..*
  # The connector's own group, so kspec goes on from its offsets.
  group: connect-orders
  value: connect_json
transforms:
  # Assumed: the source does not flatten deletes into rows with __deleted. To keep such rows, set
  #   `deletes: rewrite`.
  - debezium: {deletes: drop, truncates: truncate}
  # Debezium's sink turned a topic's dots into underscores. Assumed: it has at most 3.
  - regex_router:
      regex: (.*)\.(.*)\.(.*)\.(.*)
      replacement: $1_$2_$3_$4
  - regex_router:
      regex: (.*)\.(.*)\.(.*)
      replacement: $1_$2_$3
  - regex_router:
      regex: (.*)\.(.*)
      replacement: $1_$2
  - replace_field: {exclude: [notes]}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  schema: mirror
  table: ${topic}
  mode: insert
  keys: [__connect_topic, __connect_partition, __connect_offset]
  keys_from: kafka
  tombstones: skip
  time_zone: UTC
