- code: K0220
  files: &events
    events.avsc:
      - {type: record, name: Placed, namespace: shop, fields: [{name: id, type: long}]}
      - {type: record, name: Paid, namespace: shop, fields: [{name: id, type: long}]}
  source: &reads_events {value: {format: avro, schema: events.avsc}}
  routes: [{record: Placed}]
  input: &one_of_each [{value: {shop.Placed: {id: 1}}}, {value: {shop.Paid: {id: 2}}}]
  helps:
    add a route for it: {routes: [{record: Placed}, {record: Paid, table: u}], rows: [{id: 1}, {table: u, id: 2}]}
    "`- {record: shop.Paid, drop: true}`": {routes: [{record: Placed}, {record: shop.Paid, drop: true}], rows: [{id: 1}]}
- code: K0220
  source: {topics: [t, u]}
  routes: [{topic: t}]
  input: [{topic: t, value: {id: 1, name: tea}}, {topic: u, value: {id: 2, name: jam}}]
  helps: {"`- {drop: true}`": {routes: [{topic: t}, {drop: true}]}}
- code: K0221
  files: *events
  source: *reads_events
  routes: [{record: Plaecd}, {drop: true}]
  input: *one_of_each
  helps: {'did you mean "Placed"': [Plaecd, Placed]}
  rows: [{id: 1}]
- code: K0221
  routes: [{record: Tea}, {drop: true}]
  input: &tea_and_jam [{value: {id: 1, name: tea}}, {value: {id: 2, name: jam}}]
  helps: {route them with `when`: ["record: Tea", "when: name = 'tea'"]}
- code: K0221
  routes: [{table: t}, {when: id > 1, table: u}]
  input: *tea_and_jam
  helps: {an earlier route takes all its records: {routes: [{when: id > 1, table: u}, {table: t}]}}
  rows: [{id: 1, name: tea}, {table: u, id: 2, name: jam}]
- code: K0222
  routes: [{when: id = 1, extract: {x: name}}, {extract: {x: id}}]
  input: *tea_and_jam
  helps: {"`CAST(... AS string)`": ["x: id", "x: CAST(id AS string)"]}
  rows: [{x: tea}, {x: "2"}]
- code: K0222
  routes: [{when: id = 1, extract: {x: id}}, {extract: {x: name}}]
  input: *tea_and_jam
  helps: {"`CAST(... AS string)`": ["x: id", "x: CAST(id AS string)"]}
  rows: [{x: "1"}, {x: jam}]
- code: K0223
  table: CREATE TABLE t (id bigint, name text)
  routes: [{when: id = 1, extract: {id: id, name: name}}, {extract: {id: id}}]
  input: *tea_and_jam
  helps:
    extract it here too:
      routes: [{when: id = 1, extract: {id: id, name: name}}, {extract: {id: id, name: name}}]
      rows: [{id: 1, name: tea}, {id: 2, name: jam}]
    "set `allow_missing: true`": {sink: {allow_missing: true}, rows: [{id: 1, name: tea}, {id: 2, name: null}]}
