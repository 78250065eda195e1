# A table as Connect's JDBC sink creates it: quoted names, its types, a primary key.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  mode: upsert
  keys: [ID]
  tombstones: skip
