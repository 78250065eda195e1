# Imported from Confluent's JDBC sink. Stop the connector before this runs.
# Set KAFKA_BROKERS: the connector used "kafka:9092".
# Set DATABASE_URL: the connector used "postgresql://db/shop".
# Set SCHEMA_REGISTRY_URL: the connector used "http://registry".
# Set SCHEMA_REGISTRY_USER: the user in basic.auth.user.info.
# Set SCHEMA_REGISTRY_PASSWORD: the password in basic.auth.user.info.
# Set KAFKA_SECURITY_PROTOCOL: the worker's consumer.security.protocol, or else PLAINTEXT.
name: orders
source:
  brokers: ${KAFKA_BROKERS}
  topics: [orders]
  # The connector's own group, so kspec goes on from its offsets.
  group: legacy
  registry:
    url: ${SCHEMA_REGISTRY_URL}
    user: ${SCHEMA_REGISTRY_USER}
    password: ${SCHEMA_REGISTRY_PASSWORD}
  key: protobuf
  value: {format: avro, strategy: topic_record}
  start: latest
  properties:
    ssl.endpoint.identification.algorithm: none
    client.rack: b
    fetch.wait.max.ms: "100"
    security.protocol: ${KAFKA_SECURITY_PROTOCOL}
# Differs: a null stays NULL, where Connect wrote the schema's default.
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  table: ${topic}
  mode: insert
  keys_from: key
  tombstones: error
# Of no use to kspec: value.converter.schemas.enable, consumer.override.max.poll.records.
