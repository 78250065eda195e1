# Imported from Confluent's JDBC sink. Stop the connector before this runs.
# Assumed: the script sent the config as it is written there.
# Set KAFKA_BROKERS: the worker's bootstrap.servers.
# Set DATABASE_URL: the connector used "shop.db".
# Set SCHEMA_REGISTRY_URL: the converter's schema.registry.url.
name: orders
untranslated:
  # Help: write its value into the config, and import again
  - transforms.flat.type comes from the shell, but decides what is compiled
  # Help: write its value into the config, and import again
  - fields.whitelist comes from the shell, but decides what is compiled
source:
  brokers: ${KAFKA_BROKERS}
  topics: [orders]
  # The connector's own group, so kspec goes on from its offsets.
  group: connect-orders
  registry: ${SCHEMA_REGISTRY_URL}
  # Assumed: the config names no value.converter. To take the worker's, import with --worker FILE.
  value: avro
# Differs: a null stays NULL, where Connect wrote the schema's default.
sink:
  dialect: sqlite
  url: ${DATABASE_URL}
  table: ${topic}
  mode: insert
  tombstones: error
