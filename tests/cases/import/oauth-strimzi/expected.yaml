# Imported from Confluent's JDBC sink. Stop the connector before this runs.
# NOT TRANSLATED: consumer.override.sasl.jaas.config has the option oauth.refresh.token, which kspec
#   lacks.
# Set KAFKA_BROKERS: the worker's bootstrap.servers.
# Set KAFKA_TOKEN_URL: the token endpoint's URL.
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
    sasl.oauthbearer.client.id: ${KAFKA_CLIENT_ID:-connect}
    sasl.oauthbearer.client.secret: ${file:/run/secrets/oauth}
# Differs: a null stays NULL, where Connect wrote the schema's default.
sink:
  dialect: postgres
  url: ${DATABASE_URL:-postgresql://db/shop}
  table: ${topic}
  mode: insert
  tombstones: error
