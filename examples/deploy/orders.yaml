# The pipeline that the files beside it ship. Each address is a variable, so one binary serves all.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [orders]
  value: {format: json, fields: {id: int64, total: "decimal(10,2)"}}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
runtime:
  metrics: ${METRICS_ADDRESS:-127.0.0.1:9464}
tests:
  - name: an order becomes a row
    given: [{value: {id: 7, total: 12.50}}]
    expect: [{op: insert, table: orders, row: {id: 7, total: 12.50}}]
