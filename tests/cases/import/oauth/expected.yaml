# Imported from Confluent's JDBC sink. Stop the connector before this runs.
# Set KAFKA_BROKERS: the connector used "kafka:9093".
# Set DATABASE_URL: the connector used "postgresql://db/shop".
# Set KAFKA_TOKEN_URL: the connector used "https://login.example.com/token".
# Set KAFKA_CLIENT_SECRET: the OAuth client's secret.
# Set POOL: as in Connect's environment.
# Set KAFKA_TOKEN_CA_FILE: a PEM file made from the trust store in sasl.jaas.config.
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
    sasl.oauthbearer.client.secret: ${KAFKA_CLIENT_SECRET}
    sasl.oauthbearer.scope: orders.read kafka
    sasl.oauthbearer.extensions: logicalCluster=lkc-1,identityPoolId=${POOL}
    https.ca.location: ${KAFKA_TOKEN_CA_FILE}
# Differs: a null stays NULL, where Connect wrote the schema's default.
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  table: ${topic}
  mode: insert
  tombstones: error
