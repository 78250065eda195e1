# A new key or `newer_by` column tells apart the two instants of the hour that the clocks repeat.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: json, fields: {at: timestamp, seen: timestamp, name: string}}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
  time_zone: Europe/Oslo
  mode: upsert
  keys: at
  coordinates: true
  newer_by: connect_timestamp
