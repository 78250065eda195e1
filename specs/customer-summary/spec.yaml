# A ksqlDB table of customers' totals, kept in step: one row for each customer.
name: customer-summary
source:
  brokers: ${KAFKA_BROKERS}
  registry: ${SCHEMA_REGISTRY_URL}
  topics: [CUSTOMER_SUMMARY]
  key: string
  value: avro
transforms:
  - timestamp_converter: {field: MOST_RECENT_ORDER_TS, target_type: timestamp}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  table: ${topic}-02
  mode: upsert
  keys: [CUST_ID, NAME]
  tombstones: skip
  create: true
  evolve: true
tests:
  - name: time becomes a timestamp
    given:
      - {topic: CUSTOMER_SUMMARY, key: a, value: {CUST_ID: a, NAME: Ann, MOST_RECENT_ORDER_TS: 1585353217910}}
    expect: [{op: upsert, row: {CUST_ID: a, MOST_RECENT_ORDER_TS: "2020-03-27T23:53:37.91"}}]
  - name: the first version has no count of items
    given: [{version: 1, value: {CUST_ID: a, NAME: Ann, ORDER_COUNT: 3, TOTAL_COST: 12.5}}]
    expect: [{op: upsert, table: CUSTOMER_SUMMARY-02, row: {ORDER_COUNT: 3, TOTAL_COST: 12.5}}]
  - name: a customer without a name is a bad record
    given: [{value: {CUST_ID: a}}]
    expect: [{op: error, error: key column "NAME" is NULL}]
  - name: a tombstone leaves the row
    given: [{key: a, value: null}]
    expect: []
