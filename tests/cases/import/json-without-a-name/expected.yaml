# Imported from Confluent's JDBC sink. Stop the connector before this runs.
# Set KAFKA_BROKERS: the worker's bootstrap.servers.
# Set CONNECTOR_NAME: the connector's name, which its config lacks.
# Set DATABASE_URL: the connector used "postgresql://db/shop".
# Set SCHEMA_REGISTRY_URL: the converter's schema.registry.url.
name: connector
source:
  brokers: ${KAFKA_BROKERS}
  topics: [orders]
  # The connector's own group, so kspec goes on from its offsets.
  group: connect-${CONNECTOR_NAME}
  registry: ${SCHEMA_REGISTRY_URL}
  # Assumed: the config names no value.converter. To take the worker's, import with --worker FILE.
  value: avro
# Differs: a null stays NULL, where Connect wrote the schema's default.
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  table: ${topic}
  mode: insert
  tombstones: error
  create: true
