source:
  brokers: localhost:9092
  topics: [orders]
  value: {format: json, fields: {id: int64, lines: "array<struct<sku string>>"}}
routes:
  - {table: a, for_each: lines, extract: {id: id, sku: $item.sku}, keys: [id, sku], continue: true}
  - {table: b, for_each: id, continue: true}
  - {table: c, extract: {id: id, sku: $item.sku}}
sink: {dialect: postgres, url: "${DATABASE_URL}", mode: upsert, keys: id}
