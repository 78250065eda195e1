# Text without an offset is in the zone, so an instant is written with its Z.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
transforms:
  - cast: {either: timestamp}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
  time_zone: Europe/Oslo
  payload: event
  columns: {instant: text, local: text, either: text}
