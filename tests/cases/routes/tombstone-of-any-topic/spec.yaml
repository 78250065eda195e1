# A tombstone stops at the route that takes its whole topic, also when only a record names it.
source:
  brokers: ${KAFKA_BROKERS}
  topics_regex: ".*"
  key: string
  value: {format: avro, schema: value.avsc}
routes:
  - {topic: a, drop: true}
  - {topic: b, table: b}
  - {table: rest}
sink: {dialect: postgres, url: "${DATABASE_URL}", mode: upsert, keys: [id], tombstones: delete}
