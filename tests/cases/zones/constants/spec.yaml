# Without a zone, a constant is in UTC next to an instant, and local next to a local time.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
transforms:
  - sql: >
      SELECT coalesce(instant, TIMESTAMP '2000-01-01') AS or_constant,
        local = '2024-06-01 12:00' AS same, CAST(text AS timestamp) = local AS same_text
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
