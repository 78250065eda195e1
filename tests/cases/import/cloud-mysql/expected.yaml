# Imported from Confluent Cloud's MySQL sink. Stop the connector before this runs.
# Set CONNECTOR_ID: the connector's id, such as lcc-12ab3.
# Set KAFKA_BROKERS: the cluster's bootstrap server.
# Set DATABASE_CA_FILE: the database's authority, as a PEM file.
# Set DATABASE_URL: the connector used
#   "mysql://db:3306/shop?ssl-mode=verify_ca&ssl-ca=${DATABASE_CA_FILE}".
# Set SCHEMA_REGISTRY_URL: the converter's schema.registry.url.
# Set SCHEMA_REGISTRY_USER: the user in an API key for the registry.
# Set SCHEMA_REGISTRY_PASSWORD: the password in an API key for the registry.
# Set KAFKA_USER: the username in an API key for the cluster.
# Set KAFKA_PASSWORD: the password in an API key for the cluster.
name: orders
source:
  brokers: ${KAFKA_BROKERS}
  topics: [orders]
  # The connector's own group, so kspec goes on from its offsets.
  group: connect-${CONNECTOR_ID}
  registry:
    url: ${SCHEMA_REGISTRY_URL}
    user: ${SCHEMA_REGISTRY_USER}
    password: ${SCHEMA_REGISTRY_PASSWORD}
  key: bytes
  value: protobuf
  properties:
    security.protocol: SASL_SSL
    sasl.mechanism: PLAIN
    sasl.username: ${KAFKA_USER}
    sasl.password: ${KAFKA_PASSWORD}
# Differs: a null stays NULL, where Connect wrote the schema's default.
sink:
  dialect: mysql
  url: ${DATABASE_URL}
  table: ${topic}
  mode: insert
  tombstones: error
