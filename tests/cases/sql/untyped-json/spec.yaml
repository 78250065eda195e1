# An untyped field takes the type of what it meets, and one of another type is a bad record.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: json
transforms:
  - sql: >
      SELECT CAST(id AS bigint) AS id, price * 2 AS twice, price > 1 AS dear, price < `limit` AS under,
      kind = 'ab' AS ab, NOT ok AS bad, list[1].x, length(list) AS count, coalesce(price, 0) AS price,
      has(note) AS noted
sink:
  dialect: postgres
  url: ${DATABASE_URL}
errors: {action: skip}
