# Imported from Confluent's JDBC sink. Stop the connector before this runs.
# Set KAFKA_BROKERS: the worker's bootstrap.servers.
# Set DATABASE_URL: the connector used "postgresql://db/shop".
# Set KAFKA_TOKEN_URL: the connector used "https://login.example.com/token".
# Set KAFKA_CLIENT_ID: the OAuth client's id.
# Set KAFKA_CLIENT_SECRET: the OAuth client's secret.
name: orders
source:
  brokers: ${KAFKA_BROKERS}
  topics: [orders]
  # The connector's own group, so kspec goes on from its offsets.
  group: connect-orders
  value: connect_json
  # Assumed: sasl.jaas.config names no scope, extensions or trust store.
  properties:
    security.protocol: SASL_SSL
    sasl.mechanism: OAUTHBEARER
    sasl.oauthbearer.token.endpoint.url: ${KAFKA_TOKEN_URL}
    sasl.oauthbearer.client.id: ${KAFKA_CLIENT_ID}
    sasl.oauthbearer.client.secret: ${KAFKA_CLIENT_SECRET}
# Differs: a null stays NULL, where Connect wrote the schema's default.
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  table: ${topic}
  mode: insert
  tombstones: error
