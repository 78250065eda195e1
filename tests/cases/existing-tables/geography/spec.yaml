# PostGIS would move these points on to the globe.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: json, fields: {g: string}}
errors: skip
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  columns: {g: geography}
