# Imported from Confluent's JDBC sink. Stop the connector before this runs.
# Set KAFKA_BROKERS: the worker's bootstrap.servers.
# Set DATABASE_URL: the connector used "postgresql://db/shop".
name: orders
untranslated:
  # Help: a spec writes to one schema: import the config once for the topics of each
  - topics go to several schemas, as Connect reads their dots
source:
  brokers: ${KAFKA_BROKERS}
  topics: [sales.orders, stock.items]
  # The connector's own group, so kspec goes on from its offsets.
  group: connect-orders
  value: connect_json
# Differs: a null stays NULL, where Connect wrote the schema's default.
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  table: ${topic}
  mode: insert
  tombstones: error
