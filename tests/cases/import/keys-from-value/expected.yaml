# Imported from Confluent's JDBC sink. Stop the connector before this runs.
# Set KAFKA_BROKERS: the worker's bootstrap.servers.
# Set DATABASE_URL: the connector used "postgresql://db/shop".
name: orders
source:
  brokers: ${KAFKA_BROKERS}
  topics_regex: orders-.*
  # The connector's own group, so kspec goes on from its offsets.
  group: connect-orders
  value: connect_json
transforms:
  - timestamp_converter: {field: at, target_type: timestamp, unix_precision: microseconds}
  - replace_field: {include: [total, id, at, region]}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  # Assumed: ${topic} has no dot. Connect read schema.table there, and kspec reads one name.
  table: ${topic}
  mode: update
  keys: [id, region]
  tombstones: error
errors:
  # Differs: 1000 bad records in a row (max_consecutive) stop kspec, and so does a schema that does
  #   not fit (incompatible_schema).
  action: skip
# Of no use to kspec: errors.log.enable.
