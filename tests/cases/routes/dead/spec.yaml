# A route that is shadowed, or names no known record, can never match.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
routes:
  - {record: Payd, drop: true}
  - {name: all, extract: {}}
  - {name: late, record: Ping, extract: {}}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  payload: true
