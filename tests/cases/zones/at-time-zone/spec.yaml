source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
transforms:
  - sql: >
      SELECT id, instant AT TIME ZONE 'Europe/Oslo' AS clock, date(instant AT TIME ZONE 'Europe/Oslo') AS day,
        local AT TIME ZONE 'Europe/Oslo' AS instant, text AT TIME ZONE 'Asia/Tokyo' AS text,
        local AT TIME ZONE 'Europe/Oslo' AT TIME ZONE 'America/New_York' + INTERVAL '1 hour' AS moved,
        TIMESTAMP '2024-06-01 12:00' AT TIME ZONE 'Europe/Oslo' AS noon,
        TIMESTAMP '2024-06-01 12:00Z' AT TIME ZONE 'Europe/Oslo' AS two
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
errors: skip
