# Imported from Confluent's JDBC sink. Stop the connector before this runs.
# NOT TRANSLATED: consumer.override.sasl.login.callback.handler.class gets its tokens in a way of
#   its own.
# NOT TRANSLATED: consumer.override.sasl.jaas.config cannot be read.
# Set KAFKA_BROKERS: the worker's bootstrap.servers.
# Set KAFKA_TOKEN_URL: the token endpoint's URL.
# Set KAFKA_CLIENT_ID: the OAuth client's id.
# Set KAFKA_CLIENT_SECRET: the OAuth client's secret.
name: orders
source:
  brokers: ${KAFKA_BROKERS}
  topics: [orders]
  # The connector's own group, so kspec goes on from its offsets.
  group: connect-orders
  value: connect_json
  properties:
    security.protocol: SASL_SSL
    sasl.mechanism: OAUTHBEARER
    sasl.oauthbearer.token.endpoint.url: ${KAFKA_TOKEN_URL}
    sasl.oauthbearer.client.id: ${KAFKA_CLIENT_ID}
    sasl.oauthbearer.client.secret: ${KAFKA_CLIENT_SECRET}
# Differs: a null stays NULL, where Connect wrote the schema's default.
sink:
  dialect: postgres
  url: ${DATABASE_URL:-postgresql://db/shop}
  table: ${topic}
  mode: insert
  tombstones: error
