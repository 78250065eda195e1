# Imported from Confluent's JDBC sink. Stop the connector before this runs.
# Set KAFKA_BROKERS: the worker's bootstrap.servers.
# Set DATABASE_KEY_PASSWORD: sslpassword in connection.url.
# Set DATABASE_URL: the connector used
#   "postgresql://a:5432,b:5432/shop?sslpassword=${DATABASE_KEY_PASSWORD}&application_name=sink&target_session_attrs=read-write&sslmode=require".
# Set DATABASE_PASSWORD: the password in connection.url.
# Set SCHEMA_REGISTRY_USER: the user in schema.registry.url.
# Set SCHEMA_REGISTRY_PASSWORD: the password in schema.registry.url.
# Set SCHEMA_REGISTRY_URL: the connector used "https://registry-1,https://registry-2".
# Set SCHEMA_REGISTRY_TOKEN: the value of value.converter.bearer.auth.token.
# Set SCHEMA_REGISTRY_CA_FILE: a PEM file made from the registry's truststore.location.
# Set KAFKA_USER: the username in sasl.jaas.config.
# Set KAFKA_PASSWORD: the password in sasl.jaas.config.
# Set KAFKA_CERT_FILE: a PEM file made from ssl.keystore.location.
# Set KAFKA_KEY_FILE: a PEM file made from ssl.keystore.location.
# Set KAFKA_KEY_PASSWORD: the value of consumer.override.ssl.key.password.
name: orders
source:
  brokers: ${KAFKA_BROKERS}
  topics: [orders]
  # The connector's own group, so kspec goes on from its offsets.
  group: connect-orders
  registry:
    url: ${SCHEMA_REGISTRY_URL}
    user: ${SCHEMA_REGISTRY_USER}
    password: ${SCHEMA_REGISTRY_PASSWORD}
    token: ${SCHEMA_REGISTRY_TOKEN}
    ca: ${SCHEMA_REGISTRY_CA_FILE}
  value: avro
  properties:
    security.protocol: SASL_SSL
    sasl.mechanism: PLAIN
    sasl.username: ${KAFKA_USER}
    sasl.password: ${KAFKA_PASSWORD}
    ssl.certificate.location: ${KAFKA_CERT_FILE}
    ssl.key.location: ${KAFKA_KEY_FILE}
    ssl.key.password: ${KAFKA_KEY_PASSWORD}
# Differs: a null stays NULL, where Connect wrote the schema's default.
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  user: ${DATABASE_USER:-ann@corp}
  password: ${DATABASE_PASSWORD}
  schema: sales
  table: ${topic}
  mode: insert
  tombstones: error
# Of no use to kspec: value.converter.schema.registry.ssl.truststore.password,
#   consumer.override.ssl.keystore.password.
