# Indexes, map keys and the fields of a union; what is not there is NULL.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
transforms:
  - sql: >
      SELECT items[0].sku, items[0].sizes[id] AS size, items[1] AS second, length(items) AS count,
      shops.north.staff, tags['b c'], tags[lower('A')] AS a, event.amount + 1 AS amount,
      has(event.carrier) AS sent, has(owner.name) AS owned, has(tags.a) AS tagged
sink:
  dialect: postgres
  url: ${DATABASE_URL}
