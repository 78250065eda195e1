# A copy of a PostgreSQL database, a whole transaction at a time: see docs/guides/replicating.md.
name: debezium-replica
source:
  brokers: ${KAFKA_BROKERS}
  registry: ${SCHEMA_REGISTRY_URL}
  topics: [shop.public.products]  # For every table: topics_regex: 'shop\.public\..*'
  key: avro
  value: avro
transforms:
  - debezium: {transactions: shop.transaction, truncates: truncate}
  - regex_router: {regex: 'shop\.public\.(.*)', replacement: $1}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  keys_from: key
  create: true
  evolve: widen
tests:
  - name: an insert keeps every type
    given:
      - key: {id: 1}
        value:
          op: c
          source: {table: products}
          after:
            id: 1
            name: Kettle
            description: Boils.
            price: 19.90
            tags: [kitchen]
            updated_at: "2020-03-27T23:53:37.910123+02:00"
    expect:
      - op: upsert
        table: products
        row: {id: 1, price: 19.90, tags: [kitchen], updated_at: "2020-03-27T21:53:37.910123Z"}
  - name: a delete removes the row, once
    given:
      - {key: {id: 1}, value: {op: d, source: {table: products}, before: {id: 1, name: "", description: ""}}}
      - {key: {id: 1}, value: null}
    expect: [{op: delete, row: {id: 1}}]
  - name: a truncate is followed
    given: [{value: {op: t, source: {table: products}}}]
    expect: [{op: truncate, table: products}]
