# Every event of an order, whole, in one table. The record's name chooses the route, so that costs
# nothing at run time.
name: avro-event-store
source:
  brokers: ${KAFKA_BROKERS}
  registry: ${SCHEMA_REGISTRY_URL}
  topics: [order-events]
  key: string
  value: {format: avro, strategy: topic_record}
routes:
  - name: placed
    record: OrderPlaced
    extract: {order_id: order.id, kind: "'placed'", customer: order.customer.id, at: at}
  - name: paid
    record: OrderPaid
    extract: {order_id: payment.order, kind: "'paid'", customer: payment.payer, at: paid_at}
  - record: Heartbeat
    drop: true
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  table: order_events
  payload: true
  tombstones: delete
  delete_keys: [order_id]
  indexing: {distribute: [order_id], cluster: [customer, kind, order_id], zonemap: [at]}
  create: true
tests:
  - name: a payment is stored whole, with exact decimals and ISO times
    given:
      - record: OrderPaid
        value: {paid_at: 1585353217910, payment: {order: 7, payer: ann, amount: 100.10}}
    expect:
      - op: insert
        row:
          order_id: 7
          kind: paid
          event: {paid_at: "2020-03-27T23:53:37.91", payment: {order: 7, payer: ann, amount: 100.10, note: null}}
  - name: a heartbeat is dropped, and a tombstone deletes the order's whole series
    given: [{record: Heartbeat, value: {at: 0}}, {key: "7", value: null}]
    expect: [{op: delete, row: {order_id: 7}}]
