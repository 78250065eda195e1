# Imported from Debezium's JDBC sink. Stop the connector before this runs.
# Set KAFKA_BROKERS: the connector used "kafka-1.example.com:9093,kafka-2.example.com:9093".
# Set DATABASE_URL: the connector used "postgresql://db.example.com/mirror".
# Set MIRROR_PASSWORD: as in Connect's environment.
# Set SCHEMA_REGISTRY_URL: the connector used "https://registry.example.com".
# Set KAFKA_USER: the username in sasl.jaas.config.
# Set KAFKA_PASSWORD: the password in sasl.jaas.config.
name: inventory-mirror
source:
  brokers: ${KAFKA_BROKERS}
  topics: [erp.public.products, erp.public.stock]
  # The connector's own group, so kspec goes on from its offsets.
  group: connect-inventory-mirror
  registry: ${SCHEMA_REGISTRY_URL}
  key: avro
  value: avro
  properties:
    security.protocol: SASL_SSL
    sasl.mechanism: SCRAM-SHA-512
    sasl.username: ${KAFKA_USER}
    sasl.password: ${KAFKA_PASSWORD}
transforms:
  # Assumed: the source does not flatten deletes into rows with __deleted. To keep such rows, set
  #   `deletes: rewrite`.
  - debezium: {deletes: delete, truncates: skip}
  # Debezium's sink turned a topic's dots into underscores.
  - regex_router:
      regex: (.*)\.(.*)\.(.*)
      replacement: $1_$2_$3
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  user: ${DATABASE_USER:-mirror}
  password: ${MIRROR_PASSWORD}
  table: ${topic}
  identifiers: lower
  mode: upsert
  keys_from: key
  tombstones: delete
  create: true
  evolve: true
  time_zone: UTC
