# Imported from Debezium's JDBC sink. Stop the connector before this runs.
# Set KAFKA_BROKERS: the worker's bootstrap.servers.
# Set DATABASE_URL: the connector used "postgresql://db/shop".
# Set SCHEMA_REGISTRY_URL: the converter's schema.registry.url.
name: orders
untranslated:
  # Help: Connect fails on that too; set primary.key.mode and primary.key.fields, and import again
  - insert.mode replaces rows, but primary.key.mode gives them no key
  # Help: set sink.time_zone to a zone that has that offset, such as Asia/Kolkata
  - use.time.zone is an offset that is not of whole hours
  # Help: see whether the sink's schema, table, identifiers or time_zone has to change
  - hibernate.default_schema has no counterpart in kspec
  # Help: if it has no effect, remove it and import again; otherwise finish the spec by hand
  - consumer.override.fetch.everything is not a known option
  # Help: if it has no effect, remove it and import again; otherwise finish the spec by hand
  - value.converter.int.for.enums is not a known option
  # Help: if it has no effect, remove it and import again; otherwise finish the spec by hand
  - transforms.unwrap.drop.fields.header.name is not a known option
source:
  brokers: ${KAFKA_BROKERS}
  topics: [orders]
  # The connector's own group, so kspec goes on from its offsets.
  group: connect-orders
  registry: ${SCHEMA_REGISTRY_URL}
  value: protobuf
transforms:
  # Assumed: a delete is not to remove its row, as delete.enabled is off.
  - debezium: {deletes: drop, truncates: skip}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  table: ${topic}
  identifiers: lower
  mode: upsert
  time_zone: Etc/GMT-5
# Ignored by Connect too: pk.mode.
