# Imported from Confluent's JDBC sink. Stop the connector before this runs.
# NOT TRANSLATED: topics go to several schemas, as Connect reads their dots.
# Set KAFKA_BROKERS: the worker's bootstrap.servers.
name: orders
source:
  brokers: ${KAFKA_BROKERS}
  topics: [sales.orders, stock.items]
  # The connector's own group, so kspec goes on from its offsets.
  group: connect-orders
  value: connect_json
# Differs: a null stays NULL, where Connect wrote the schema's default.
sink:
  dialect: postgres
  url: ${DATABASE_URL:-postgresql://db/shop}
  table: ${topic}
  mode: insert
  tombstones: error
