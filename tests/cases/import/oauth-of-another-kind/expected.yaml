# Imported from Confluent's JDBC sink. Stop the connector before this runs.
# Set KAFKA_BROKERS: the worker's bootstrap.servers.
# Set DATABASE_URL: the connector used "postgresql://db/shop".
# Set KAFKA_TOKEN_URL: the token endpoint's URL.
# Set KAFKA_CLIENT_ID: the OAuth client's id.
# Set KAFKA_CLIENT_SECRET: the OAuth client's secret.
name: orders
untranslated:
  # Help: kspec gets its tokens with a client's id and secret alone
  - consumer.override.sasl.login.callback.handler.class gets its tokens in a way of its own
  # Help: write it as: Module required name="value" ...;
  - consumer.override.sasl.jaas.config cannot be read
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
  url: ${DATABASE_URL}
  table: ${topic}
  mode: insert
  tombstones: error
