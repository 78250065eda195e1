# Imported from Confluent's JDBC sink. Stop the connector before this runs.
# Set KAFKA_BROKERS: the worker's bootstrap.servers.
# Set DATABASE_URL: the connector used "postgresql://localhost/shop".
name: orders
source:
  brokers: ${KAFKA_BROKERS}
  topics: [a, b]
  # The connector's own group, so kspec goes on from its offsets.
  group: connect-orders
  value: connect_json
# Differs: a null stays NULL, where Connect wrote the schema's default.
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  table: café 😀
  mode: insert
  tombstones: error
