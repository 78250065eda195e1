- code: K0225
  source: &orders
    key: string
    value: {format: json, fields: {id: int64, name: string, lines: "array<struct<sku string, taxes array<int32>>>"}}
  value: {id: 1, name: "[4]", lines: [{sku: tea, taxes: [4]}]}
  routes: [{for_each: name, extract: {x: CAST($item AS int32)}}]
  helps:
    name one: {routes: [{for_each: "lines[].taxes", extract: {x: $item}}]}
    write CAST(... AS json): ["for_each: name", "for_each: CAST(name AS json)"]
  rows: [{x: 4}]
- code: K0225
  source: {value: json}
  value: {a: [[[[[4]]]]]}
  routes: [{for_each: "a[][][][][]", extract: {x: $item}}]
  helps: {stop at an outer array: {routes: [{for_each: "a[][][][]", extract: {x: $item}}]}}
  rows: [{x: "[4]"}]
- code: K0226
  source: *orders
  input: &order [{key: "1", value: {id: 1, lines: [{sku: tea, taxes: [4]}]}}]
  routes: [{extract: {sku: $item.sku}}]
  helps: {add `for_each`: {routes: [{for_each: lines, extract: {sku: $item.sku}}]}}
  rows: [{sku: tea}]
- code: K0226
  source: *orders
  input: *order
  routes: [{for_each: lines, extract: {sku: $item2.sku}}]
  helps: {which is $item1: [$item2, $item1]}
  rows: [{sku: tea}]
- code: K0111
  source: *orders
  input: *order
  routes: [{for_each: lines, extract: {x: sku}}]
  helps: {write $item.sku: ["x: sku", "x: $item.sku"]}
  rows: [{x: tea}]
- code: K0227
  source: *orders
  input: *order
  sink: {keys: id}
  routes: [{for_each: lines, extract: {id: id, line: $index}}]
  helps: {also tell its items apart: {routes: [{for_each: lines, extract: {id: id, line: $index}, keys: [id, line]}]}}
  rows: [{id: 1, line: 0}]
- code: K0227
  source: *orders
  input: *order
  sink: &upserts {mode: upsert, keys: [id, line]}
  routes: &lines [{for_each: lines, extract: {id: id, line: $index}}]
  helps:
    "add `delete_keys: [id]`":
      routes: &replacing [{for_each: lines, extract: {id: id, line: $index}, delete_keys: [id]}]
      rows: &replaced [{op: delete, id: 1}, {id: 1, line: 0}]
    "`delete_keys: []`":
      routes: [{for_each: lines, extract: {id: id, line: $index}, delete_keys: []}]
      rows: [{op: upsert, id: 1, line: 0}]
- code: K0227
  source: *orders
  input: *order
  sink: *upserts
  routes: [{for_each: lines, extract: {id: id, line: $index}, delete_keys: [id, line]}]
  helps: {name only that in `delete_keys`: {routes: *replacing}}
  rows: *replaced
- code: K0227
  source: *orders
  input: *order
  sink: {mode: upsert, keys: [id, line], table: "${topic}"}
  routes: [{for_each: lines, extract: {id: id, line: $index}, delete_keys: [id], route_by: {name: $item.sku, pattern: "[a-z]+"}}]
  helps: {give the route a `table`: {routes: [{for_each: lines, extract: {id: id, line: $index}, delete_keys: [id], table: t}]}}
  rows: *replaced
- code: K0227
  source: *orders
  input: [{key: "1", value: {id: 1, lines: [{sku: tea}]}}, {key: "1", value: null}]
  sink: {keys: [id, line], tombstones: delete}
  routes: *lines
  helps:
    in `delete_keys`: {routes: *replacing, rows: [{id: 1, line: 0}, {op: delete, id: 1}]}
    "`tombstones: skip`":
      routes: [{for_each: lines, extract: {id: id, line: $index}, tombstones: skip}]
      rows: [{id: 1, line: 0}]
- code: K0221
  source: *orders
  input: *order
  routes: [{extract: {id: id}}, {for_each: lines, table: u, extract: {sku: $item.sku}}]
  helps:
    "give that route `continue: true`":
      routes: [{extract: {id: id}, continue: true}, {for_each: lines, table: u, extract: {sku: $item.sku}}]
  rows: &both [{id: 1}, {table: u, sku: tea}]
- code: K0221
  source: *orders
  input: *order
  routes: [{extract: {id: id}, continue: true}, {for_each: lines, table: u, extract: {sku: $item.sku}}]
  transforms: [{keep_if: sku = 'tea'}]
  helps:
    make the filter the `when`:
      transforms: []
      routes:
        - {extract: {id: id}, continue: true}
        - {for_each: lines, when: $item.sku = 'tea', table: u, extract: {sku: $item.sku}}
  rows: *both
- code: K0600
  source: *orders
  input: *order
  routes: [{continue: true}, {for_each: lines, table: u, extract: {sku: $item.sku}}]
  transforms: [{mask_field: sku}]
  helps:
    give route 1 an `extract`:
      routes: [{extract: {id: id}, continue: true}, {for_each: lines, table: u, extract: {sku: $item.sku}}]
  rows: [{id: 1}, {table: u, sku: ""}]
- code: K0015
  source: *orders
  input: *order
  sink: {mode: upsert, keys: [id, line], newer_by: line}
  routes: *replacing
  helps: {remove newer_by: {sink: {newer_by: null}}}
  rows: *replaced
- code: K0015
  routes: [{drop: true, continue: true}]
  helps: {remove `drop`: {routes: [{continue: true}]}}
  rows: [{id: 1, name: tea}]
- code: K0353
  source: *orders
  input: *order
  routes: [{for_each: lines.taxes, extract: {x: $item}}]
  helps: {"write [] after the array": {routes: [{for_each: "lines[].taxes", extract: {x: $item}}]}}
  rows: [{x: 4}]
- log: it is null
  source: *orders
  value: {lines: [null, {sku: tea}]}
  routes: [{for_each: lines}]
  transforms: [{replace_field: {include: sku}}]
  helps: {"`when: $item IS NOT NULL`": {routes: [{for_each: lines, when: $item IS NOT NULL}]}}
  rows: [{sku: tea}]
