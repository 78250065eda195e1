# A zone places local times, and constants without an offset, wherever they meet an instant.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
transforms:
  - sql: >
      SELECT instant = local AS same, CAST(text AS timestamp) = local AS same_text,
        instant = '2024-06-01 12:00' AS same_constant, epoch_seconds(local) AS epoch,
        hour(local) AS hour, coalesce(instant, local) AS first,
        coalesce(instant, '2000-01-01') AS or_constant,
        date_trunc('hour', CAST(text AS timestamp)) + INTERVAL '1 hour' AS later
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
  time_zone: Europe/Oslo
  columns: {first: timestamptz, later: timestamptz}
