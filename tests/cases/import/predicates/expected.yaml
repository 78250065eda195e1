# Imported from Confluent's JDBC sink. Stop the connector before this runs.
# Set KAFKA_BROKERS: the worker's bootstrap.servers.
# Set DATABASE_URL: the connector used "postgresql://db/shop".
name: orders
source:
  brokers: ${KAFKA_BROKERS}
  topics: [orders, orders-eu]
  # The connector's own group, so kspec goes on from its offsets.
  group: connect-orders
  value: connect_json
transforms:
  - drop_if: $value IS NULL
  - drop_if: NOT has($headers.`trace-id`)
  - mask_field: {fields: [email]}
    when: matches($topic, '\w+-eu')
  - flatten: {}
    when: $topic <> 'orders'
  - drop_if: $value IS NULL
# Differs: a null stays NULL, where Connect wrote the schema's default.
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  table: ${topic}
  mode: insert
  tombstones: error
