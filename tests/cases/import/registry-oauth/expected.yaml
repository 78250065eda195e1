# Imported from Confluent's JDBC sink. Stop the connector before this runs.
# Set KAFKA_BROKERS: the worker's bootstrap.servers.
# Set DATABASE_URL: the connector used "postgresql://db/shop".
# Set SCHEMA_REGISTRY_URL: the connector used "https://registry".
# Set SCHEMA_REGISTRY_TOKEN_URL: the connector used "https://login/token".
# Set SCHEMA_REGISTRY_CLIENT_SECRET: the value of value.converter.bearer.auth.client.secret.
name: orders
source:
  brokers: ${KAFKA_BROKERS}
  topics: [orders]
  # The connector's own group, so kspec goes on from its offsets.
  group: connect-orders
  registry:
    url: ${SCHEMA_REGISTRY_URL}
    oauth:
      url: ${SCHEMA_REGISTRY_TOKEN_URL}
      client_id: ${SCHEMA_REGISTRY_CLIENT_ID:-sink}
      client_secret: ${SCHEMA_REGISTRY_CLIENT_SECRET}
      scope: registry
    cluster: lsrc-1
    pool: pool-2
  value: avro
  properties: {group.protocol: consumer}
# Differs: a null stays NULL, where Connect wrote the schema's default.
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  table: ${topic}
  mode: insert
  tombstones: error
