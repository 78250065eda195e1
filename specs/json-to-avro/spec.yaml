# Schemaless JSON orders as Avro, with a registered schema. Those that do not fit are set aside.
name: json-to-avro
source:
  brokers: ${KAFKA_BROKERS}
  topics: [orders]
  value:
    format: json
    fields: {id: int64, placed: timestamp, total: "decimal(10,2)", customer.name: string, tags: array<string>}
sink:
  dialect: kafka
  topic: ${topic}-avro
  registry: ${SCHEMA_REGISTRY_URL}
  value: avro
  record: shop.Order
errors: {action: dead_letter, topic: orders-rejected}
tests:
  - name: declared fields get their types
    given:
      - value: {id: 7, placed: "2020-03-28T01:53:37.91+02:00", total: 19.9, customer: {name: Ann}}
    expect:
      - table: orders-avro
        row:
          value: {id: 7, placed: "2020-03-27T23:53:37.91", total: 19.90, customer: {name: Ann}, tags: null}
  - name: a total is never rounded
    given: [{value: {id: 8, total: 1.005}}]
    expect: [{op: error, error: total}]
