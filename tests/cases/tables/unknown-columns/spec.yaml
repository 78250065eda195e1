# Options name columns that exist.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  mode: upsert
  keys: [idd]
  newer_by: att
  tombstones: skip
