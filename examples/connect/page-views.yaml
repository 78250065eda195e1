# Imported from Confluent's JDBC sink. Stop the connector before this runs.
# Set KAFKA_BROKERS: the connector used "kafka-1.example.com:9093,kafka-2.example.com:9093".
# Set DATABASE_URL: the connector used "postgresql://db.example.com:5432/analytics".
# Set ANALYTICS_PASSWORD: as in Connect's environment.
# Set SCHEMA_REGISTRY_URL: the connector used "https://registry.example.com".
# Set KAFKA_USER: the username in sasl.jaas.config.
# Set KAFKA_PASSWORD: the password in sasl.jaas.config.
name: VIEWS_TO_POSTGRES
source:
  brokers: ${KAFKA_BROKERS}
  topics: [VIEWS_BY_MEMBERS]
  # The connector's own group, so kspec goes on from its offsets.
  group: connect-VIEWS_TO_POSTGRES
  registry: ${SCHEMA_REGISTRY_URL}
  value: avro
  properties:
    security.protocol: SASL_SSL
    sasl.mechanism: SCRAM-SHA-512
    sasl.username: ${KAFKA_USER}
    sasl.password: ${KAFKA_PASSWORD}
# Differs: a null stays NULL, where Connect wrote the schema's default.
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  user: ${DATABASE_USER:-sink}
  password: ${ANALYTICS_PASSWORD}
  table: ${topic}
  identifiers: lower
  mode: insert
  keys: [__connect_topic, __connect_partition, __connect_offset]
  keys_from: kafka
  tombstones: error
  create: true
