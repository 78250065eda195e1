# The last update has no old row, so its NULL may stand for an unchanged value.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
transforms:
  - debezium: {replica_identity: full}
sink: {dialect: postgres, url: "${DATABASE_URL}", mode: upsert, keys: [id], create: true}
errors: {action: skip}
