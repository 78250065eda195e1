# Imported from Confluent's JDBC sink. Stop the connector before this runs.
# Assumed: what follows the config's end, from line 5, is not meant.
# Set KAFKA_BROKERS: the worker's bootstrap.servers.
# Set DATABASE_URL: connection.url, in the form postgresql://host:5432/database.
# Set SCHEMA_REGISTRY_URL: the converter's schema.registry.url.
name: orders
source:
  brokers: ${KAFKA_BROKERS}
  topics: [orders]
  # The connector's own group, so kspec goes on from its offsets.
  group: connect-orders
  registry: ${SCHEMA_REGISTRY_URL}
  # Assumed: the config names no value.converter. To take the worker's, import with --worker FILE.
  value: avro
# Assumed: connection.url has placeholders, or is of a rare form. Carry over what it says of TLS.
# Differs: a null stays NULL, where Connect wrote the schema's default.
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  table: ${topic}
  mode: insert
  tombstones: error
