# Netezza has no timestamp with a zone.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
sink:
  dialect: netezza
  url: ${DATABASE_URL}
  create: true
  time_zone: Europe/Oslo
