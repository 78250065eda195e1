# Imported from Confluent's JDBC sink. Stop the connector before this runs.
# Set KAFKA_BROKERS: the worker's bootstrap.servers.
# Set DATABASE_URL: the connector used "mysql://db/shop".
# Set SCHEMA_REGISTRY_URL: the connector used "https://registry/apis/registry/v2".
# Set SCHEMA_REGISTRY_USER: the user in the converter's auth options.
# Set SCHEMA_REGISTRY_PASSWORD: the password in the converter's auth options.
name: orders
# Assumed: an id of 8 bytes is a global one, and one of 4 is a content id. If not, set
#   registry.id_type.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [orders]
  # The connector's own group, so kspec goes on from its offsets.
  group: connect-orders
  registry:
    url: ${SCHEMA_REGISTRY_URL}
    user: ${SCHEMA_REGISTRY_USER}
    password: ${SCHEMA_REGISTRY_PASSWORD}
    group: shop
  key: {format: avro, framing: apicurio}
  value: {format: avro, framing: apicurio, strategy: bare_topic}
# Differs: a null stays NULL, where Connect wrote the schema's default.
sink:
  dialect: mysql
  url: ${DATABASE_URL}
  user: ${DATABASE_USER:-sink}
  login: aws_iam
  table: ${topic}
  mode: insert
  keys_from: key
  tombstones: error
# Of no use to kspec: value.converter.apicurio.registry.find-latest.
