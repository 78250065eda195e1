# Each order and its lines, in two tables. An order's latest record replaces all its lines.
name: orders-with-lines
source:
  brokers: ${KAFKA_BROKERS}
  registry: ${SCHEMA_REGISTRY_URL}
  topics: [orders]
  key: string
  value: avro
routes:
  - table: orders
    extract: {id: id, customer: customer, placed_at: placed_at}
    continue: true
  - table: order_lines
    for_each: lines
    extract: {id: id, line: $index, sku: $item.sku, quantity: $item.quantity, price: $item.price}
    keys: [id, line]
    delete_keys: id
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  mode: upsert
  keys: id
  tombstones: delete
  create: true
tests:
  - name: an order's lines take the place of those that it had
    given:
      - key: "7"
        value:
          id: 7
          customer: ann
          placed_at: 1585353217910
          lines: [{sku: tea, quantity: 2, price: 3.20}, {sku: jam, quantity: 1, price: 4.05}]
    expect:
      - {op: delete, table: order_lines, row: {id: 7}}
      - {op: upsert, table: orders, row: {id: 7, customer: ann}}
      - {op: insert, table: order_lines, row: {id: 7, line: 0, sku: tea, price: 3.20}}
      - {op: insert, table: order_lines, row: {id: 7, line: 1, sku: jam, price: 4.05}}
  - name: a tombstone takes the lines, and then the order
    given: [{key: "7", value: null}]
    expect:
      - {op: delete, table: order_lines, row: {id: 7}}
      - {op: delete, table: orders, row: {id: 7}}
