# Imported from Confluent's JDBC sink. Stop the connector before this runs.
# Set KAFKA_BROKERS: the worker's bootstrap.servers.
# Set DATABASE_URL: the connector used "postgresql://db/shop".
# Set SCHEMA_REGISTRY_URL: the converter's schema.registry.url.
name: Orders-1
source:
  brokers: ${KAFKA_BROKERS}
  topics: [orders]
  # The connector's own group, so kspec goes on from its offsets.
  group: connect-Orders-1
  registry: ${SCHEMA_REGISTRY_URL}
  # Assumed: the config names no value.converter. To take the worker's, import with --worker FILE.
  value: avro
# Differs: a null stays NULL, where Connect wrote the schema's default.
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  table: ann's -- orders
  mode: insert
  tombstones: error
runtime:
  workers: 2
