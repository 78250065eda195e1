# Mistakes in routes are all reported in one run.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
routes:
  - {name: a, extract: [id]}
  - {name: a, drop: true, extract: {}}
  - {topic: "${OTHER}", mode: upsert}
  - {recrod: Paid}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  table: ${route}
