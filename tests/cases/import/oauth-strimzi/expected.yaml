# Imported from Confluent's JDBC sink. Stop the connector before this runs.
# Set KAFKA_BROKERS: the worker's bootstrap.servers.
# Set DATABASE_URL: the connector used "postgresql://db/shop".
# Set KAFKA_TOKEN_URL: the token endpoint's URL.
name: orders
untranslated:
  # Help: kspec gets its tokens with a client's id and secret alone
  - consumer.override.sasl.jaas.config has the option oauth.refresh.token, which kspec lacks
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
  url: ${DATABASE_URL}
  table: ${topic}
  mode: insert
  tombstones: error
