# Imported from Confluent Cloud's PostgreSQL sink. Stop the connector before this runs.
# Set CONNECTOR_ID: the connector's id, such as lcc-12ab3.
# Set KAFKA_BROKERS: the connector used "pkc-1.example.com:9092".
# Set DATABASE_URL: the connector used
#   "postgresql://db:6432/shop?sslrootcert=root.crt&sslmode=verify-full".
# Set DATABASE_PASSWORD: the value of connection.password.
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
  key: string
  value: json_schema
  properties:
    security.protocol: SASL_SSL
    sasl.mechanism: PLAIN
    sasl.username: ${KAFKA_USER}
    sasl.password: ${KAFKA_PASSWORD}
# The URL's root.crt is the file that was uploaded as ssl.rootcertfile.
# Differs: a null stays NULL, where Connect wrote the schema's default.
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  user: ${DATABASE_USER:-sink}
  password: ${DATABASE_PASSWORD}
  table: ${topic}
  mode: upsert
  keys: [id]
  keys_from: key
  tombstones: error
errors:
  # Differs: 1000 bad records in a row (max_consecutive) stop kspec, and so does a schema that does
  #   not fit (incompatible_schema).
  action: dead_letter
  topic: dlq-${CONNECTOR_ID}
# Of no use to kspec: kafka.auth.mode, cloud.provider, batch.sizes.
