# Oracle's keys cannot be WITH TIME ZONE. Cells are in UTC for a column with a zone.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
sink:
  dialect: oracle
  url: ${DATABASE_URL}
  create: true
  mode: upsert
  keys: at
  tombstones: skip
  time_zone: Europe/Oslo
  columns: {local: TIMESTAMP WITH TIME ZONE, clocked: DATE}
