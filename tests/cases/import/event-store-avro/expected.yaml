# Imported from the event-store sink. Stop the connector before this runs.
# Set KAFKA_BROKERS: the worker's bootstrap.servers.
# Set DATABASE_URL: the connector used "Driver=NetezzaSQL;Servername=nz;Port=5480;Database=events".
# Set DATABASE_PASSWORD: the password in connection.url.
# Set SCHEMA_REGISTRY_URL: the connector used "http://registry".
name: orders
source:
  brokers: ${KAFKA_BROKERS}
  topics: [orders]
  # The connector's own group, so kspec goes on from its offsets.
  group: connect-orders
  registry: ${SCHEMA_REGISTRY_URL}
  value: {format: avro, strategy: record}
routes:
  - name: Placed
    record: Placed
    extract:
      ID: CAST(order.id AS string)
      origin: CAST(order.`from` AS string)
  - name: Paid
    record: Paid
    extract:
      ID: CAST(order AS string)
transforms:
  # Differs: a value that does not fit is a bad record; Connect wrapped or cut it.
  - cast: {ID: int64}
sink:
  dialect: netezza
  # Assumed: odbcinst.ini calls the driver NetezzaSQL.
  url: ${DATABASE_URL}
  user: ${DATABASE_USER:-admin}
  password: ${DATABASE_PASSWORD}
  table: ${topic}
  identifiers: upper
  mode: upsert
  keys: [id]
  tombstones: error
  payload: body
  payload_namespaces: true
  allow_missing: true
  indexing: {distribute: [id], partitions: 10, cluster: [id, origin], zonemap: [origin]}
  create: true
