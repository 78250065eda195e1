# Schemaless events, sorted by what they hold and stored byte for byte. Each order keeps its latest
# event of each kind.
name: json-event-store
source:
  brokers: ${KAFKA_BROKERS}
  topics: [order-events-json]
  key: string
  value: json
routes:
  - name: placed
    when: has(order.id)
    extract: {order_id: order.id, kind: "'placed'", customer: order.customer.id, at: at}
  - name: paid
    when: type = 'PAID' AND has(payment.ref)
    extract: {order_id: payment.order, kind: "'paid'", customer: payment.payer, at: at}
transforms:
  - cast: {order_id: int64, at: timestamp}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  table: json_events
  payload: true
  coordinates: true
  mode: upsert
  keys: [order_id, kind]
  tombstones: delete
  delete_keys: [order_id]
  indexing: {distribute: [order_id], partitions: 4, cluster: [customer, kind], zonemap: [at]}
  create: true
errors: {action: dead_letter, table: json_events_rejected}
tests:
  - name: a payment keeps every digit, and members that no one reads
    given:
      - value:
          type: PAID
          at: "2020-03-27T23:53:37Z"
          payment: {ref: r1, order: 9007199254740993, payer: ann, amount: 100.10}
    expect:
      - op: upsert
        row: {order_id: 9007199254740993, kind: paid, customer: ann, at: "2020-03-27T23:53:37"}
  - name: an event that no route takes is a bad record
    given: [{value: {type: SHIPPED}}]
    expect: [{op: error, error: no route takes it}]
