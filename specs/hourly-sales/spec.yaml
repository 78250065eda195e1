# A ksqlDB table of each item's sales in each hour, kept in step: one row for each item and window.
name: hourly-sales
source:
  brokers: ${KAFKA_BROKERS}
  topics: [SALES_BY_HOUR]
  key: {format: string, window: time}
  value: {format: csv, fields: {orders: int64, revenue: "decimal(12,2)"}}
transforms:
  - sql: SELECT *, date($window_start AT TIME ZONE 'Europe/London') AS trading_day
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  table: hourly_sales
  mode: upsert
  keys: [item, window_start]
  keys_from: key
  create: true
tests:
  - name: each hour of an item has its own row
    given:
      - {key: tea, window_start: "2024-06-01T22:00:00Z", value: "3,9.60"}
      - {key: tea, window_start: "2024-06-01T23:00:00Z", value: {orders: 1, revenue: 3.20}}
    expect:
      - {op: upsert, row: {item: tea, window_start: "2024-06-01T22:00:00Z", orders: 3, trading_day: "2024-06-01"}}
      - {op: upsert, row: {item: tea, window_start: "2024-06-01T23:00:00Z", orders: 1, trading_day: "2024-06-02"}}
  - name: a tombstone deletes that hour alone
    given: [{key: tea, window_start: "2024-06-01T22:00:00Z", value: null}]
    expect: [{op: delete, row: {item: tea, window_start: "2024-06-01T22:00:00Z"}}]
  - name: a key without a window is a bad record
    given: [{key_hex: "746561", value: "3,9.60"}]
    expect: [{op: error, error: does not end with a window}]
