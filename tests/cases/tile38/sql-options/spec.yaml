# A table's options are refused.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
errors: {action: dead_letter, table: rejected}
sink:
  dialect: tile38
  url: ${TILE38_URL}
  mode: upsert
  commands:
    t: trains event.id HASH u
