# Imported from Confluent's JDBC sink. Stop the connector before this runs.
# Set KAFKA_BROKERS: the connector used "kafka-1.example.com:9093,kafka-2.example.com:9093".
# Set DATABASE_URL: the connector used
#   "postgresql://db.example.com:5432/warehouse?sslmode=verify-full".
# Set SECRET_DB_PASSWORD: what ${file:/etc/connect/db.properties:db.password} was.
# Set SCHEMA_REGISTRY_URL: the connector used "http://registry.example.com:8081".
# Set KAFKA_USER: the username in sasl.jaas.config.
# Set KAFKA_PASSWORD: the password in sasl.jaas.config.
name: orders-to-postgres
source:
  brokers: ${KAFKA_BROKERS}
  topics: [shop-orders]
  # The connector's own group, so kspec goes on from its offsets.
  group: connect-orders-to-postgres
  registry: ${SCHEMA_REGISTRY_URL}
  key: string
  value: avro
  properties:
    security.protocol: SASL_SSL
    sasl.mechanism: SCRAM-SHA-512
    sasl.username: ${KAFKA_USER}
    sasl.password: ${KAFKA_PASSWORD}
transforms:
  - flatten: {delimiter: _}
  - replace_field: {exclude: [customer_email]}
  - timestamp_converter: {field: placed_at, target_type: timestamp, unix_precision: milliseconds}
# Differs: a null stays NULL, where Connect wrote the schema's default.
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  user: ${DATABASE_USER:-sink}
  password: ${SECRET_DB_PASSWORD}
  schema: sales
  table: orders
  mode: upsert
  keys: [order_id]
  keys_from: key
  tombstones: delete
  create: true
  evolve: true
errors:
  # Differs: 1000 bad records in a row (max_consecutive) stop kspec, and so does a schema that does
  #   not fit (incompatible_schema).
  action: dead_letter
  topic: shop-orders-rejected
runtime:
  workers: 4
# Of no use to kspec: stringtype in connection.url, batch.size.
