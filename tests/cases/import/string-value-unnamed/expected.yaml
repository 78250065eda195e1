# Imported from Confluent's JDBC sink. Stop the connector before this runs.
# Set KAFKA_BROKERS: the worker's bootstrap.servers.
# Set DATABASE_URL: the connector used "postgresql://db/logs".
name: lines
source:
  brokers: ${KAFKA_BROKERS}
  topics: [lines]
  # The connector's own group, so kspec goes on from its offsets.
  group: connect-lines
  value: string
transforms:
  - hoist_field: {field: record_value}
# Differs: a null stays NULL, where Connect wrote the schema's default.
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  table: ${topic}
  mode: insert
  tombstones: error
