# Imported from Confluent's JDBC sink. Stop the connector before this runs.
# Set KAFKA_BROKERS: the worker's bootstrap.servers.
# Set DATABASE_URL: the connector used "postgresql://db/shop".
name: orders
source:
  brokers: ${KAFKA_BROKERS}
  topics: [sales.orders, sales.returns]
  # The connector's own group, so kspec goes on from its offsets.
  group: connect-orders
  value: connect_json
transforms:
  # Connect took what stands before a topic's last dot for the schema.
  - regex_router:
      regex: .*\.([^.]*)
      replacement: $1
# Differs: a null stays NULL, where Connect wrote the schema's default.
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  schema: raw_sales
  table: ${topic}_v2
  mode: insert
  tombstones: error
