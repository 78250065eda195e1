# Imported from Aiven's JDBC sink. Stop the connector before this runs.
# Set KAFKA_BROKERS: the worker's bootstrap.servers.
# Set DATABASE_URL: the connector used "postgresql://db/shop".
name: orders
source:
  brokers: ${KAFKA_BROKERS}
  topics: [shop.orders, shop.refunds]
  # The connector's own group, so kspec goes on from its offsets.
  group: connect-orders
  value: connect_json
routes:
  - topic: shop.orders
    table: Sold
  - topic: shop.refunds
    table: Returned
transforms:
  - regex_router:
      regex: shop[.](.*)
      replacement: $1
# Differs: a null stays NULL, where Connect wrote the schema's default.
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  schema: sales
  identifiers: lower
  mode: insert
  tombstones: error
# Ignored by Connect too: connection.currentSchema.
