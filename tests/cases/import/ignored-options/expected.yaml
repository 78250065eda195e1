# Imported from Confluent's JDBC sink. Stop the connector before this runs.
# Set KAFKA_BROKERS: the worker's bootstrap.servers.
# Set DATABASE_URL: the connector used "postgresql://db/shop?options=-c%20statement_timeout%3D0".
name: orders
source:
  brokers: ${KAFKA_BROKERS}
  topics: [orders]
  # The connector's own group, so kspec goes on from its offsets.
  group: connect-orders
  value: connect_json
transforms:
  - flatten
# Differs: a null stays NULL, where Connect wrote the schema's default.
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  schema: sales
  table: ${topic}
  mode: insert
  tombstones: error
# Ignored by Connect too: transforms.flat.lowercase, useSSL in connection.url, schema in
#   connection.url, value.converter.schema.enable (a slip for value.converter.schemas.enable?),
#   task.max (a slip for tasks.max?), primary.key.mode, consumer.auto.offset.reset,
#   connection.username, connection.pool.size.
