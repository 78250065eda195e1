# Imported from Confluent's JDBC sink. Stop the connector before this runs.
# Set KAFKA_BROKERS: the worker's bootstrap.servers.
# Set DATABASE_URL: the connector used "postgresql://db/shop".
# Set DATABASE_PASSWORD: the password in connection.url.
# Set SCHEMA_REGISTRY_URL: the converter's schema.registry.url.
name: o
untranslated:
  # Help: if the database's C client has its like, add that to sink.url
  - connection.url has a parameter, gssLib, that is not known
  # Help: if the database's C client has its like, add that to sink.url
  - connection.url has a parameter that is not known
  # Help: did you mean "consumer.override.group.id"?
  - consumer.override.vault is not a known option
source:
  brokers: ${KAFKA_BROKERS}
  topics: [o]
  # The connector's own group, so kspec goes on from its offsets.
  group: connect-o
  registry: ${SCHEMA_REGISTRY_URL}
  # Assumed: the config names no value.converter. To take the worker's, import with --worker FILE.
  value: avro
# Differs: a null stays NULL, where Connect wrote the schema's default.
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  user: ${DATABASE_USER:-ann}
  password: ${DATABASE_PASSWORD}
  table: ${topic}
  mode: insert
  tombstones: error
