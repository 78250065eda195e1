source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  value: {format: avro, schema: value.avsc}
transforms:
  - header_from: {fields: [price, id], headers: [cost, id], operation: move}
  - insert_header: {header: origin, value_literal: shop}
  - drop_headers: trace
  - sql: >-
      SELECT *, $headers.cost AS cost, $headers.origin AS origin, $headers.trace AS trace,
      $headers.kept AS kept FROM orders
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
