- code: K0011
  sink: {delete_when: "name = 'tea'"}
  helps:
    "add `keys: [id]`": {sink: {keys: [id]}}
  rows: [{op: delete, id: 1}]

- code: K0015
  routes: [{when: id = 1, drop: true, delete_when: true}, {}]
  sink: {keys: id}
  helps:
    remove `drop`: {routes: [{when: id = 1, delete_when: true}, {}]}
  rows: [{op: delete, id: 1}]

- code: K0015
  routes: [{mode: insert}]
  sink: {keys: id, delete_when: id = 1}
  helps:
    move this to the routes: {routes: [{mode: insert, delete_when: id = 1}], sink: {delete_when: null}}
  rows: [{op: delete, id: 1}]

- code: K0015
  sink: {partial: true, keys: id}
  value: {id: 1}
  helps:
    "set `mode: upsert`": {sink: {mode: upsert}}
  rows: [{op: upsert, id: 1}]

- code: K0015
  sink: {mode: upsert, keys: id, soft_delete: gone}
  helps:
    "add `tombstones: delete`": {sink: {tombstones: delete}}
    a `delete_when`: {sink: {delete_when: id = 2}}
  rows: [{op: upsert, id: 1, name: tea, gone: false}]

- code: K0013
  sink: {mode: upsert, keys: id, delete_when: id = 2, soft_delete: true}
  helps:
    "write `soft_delete: deleted`": {sink: {soft_delete: deleted}, rows: [{op: upsert, id: 1, name: tea, deleted: false}]}
    or remove it: {sink: {soft_delete: null}, rows: [{op: upsert, id: 1, name: tea}]}

- code: K0400
  sink: {mode: upsert, keys: id, delete_when: id = 1, soft_delete: name}
  helps:
    leave the field out: {transforms: [{replace_field: {exclude: [name]}}]}
  rows: [{op: update, id: 1, name: true}]

- code: K0011
  sink: {table: "${topic}", route_by: name}
  helps:
    "`one_of: [a, b]`": {sink: {route_by: {name: name, one_of: [tea]}}}
    "`pattern: '[a-z]+'`": {sink: {route_by: {name: name, pattern: "[a-z]+"}}}
  rows: [{table: tea, id: 1, name: tea}]

- code: K0015
  sink: {table: t, route_by: {name: name, one_of: tea}}
  helps:
    write ${topic}: {sink: {table: "t_${topic}"}}
  rows: [{table: t_tea, id: 1, name: tea}]

- code: K0600
  transforms: [{mask_field: {fields: name}}]
  sink: {table: "t${topic}", route_by: {name: name, pattern: .*}}
  helps:
    read another field: {sink: {route_by: {name: id, pattern: .*}}}
  rows: [{table: t1, id: 1, name: ""}]

- log: this partial record lacks
  transforms: [{keep_if: "name <> 'jam'"}]
  sink: {mode: upsert, keys: id, partial: true}
  value: {id: 1}
  helps:
    IS NOT FALSE: {transforms: [{keep_if: "(name <> 'jam') IS NOT FALSE"}]}
  rows: [{op: upsert, id: 1}]

- log: does not show where its row went
  source: {key: int64}
  sink: {table: "${topic}", mode: upsert, keys: id, keys_from: key, route_by: {name: name, one_of: tea}}
  input: [{key: 1, headers: {name: tea}, value: null}]
  helps:
    the key or a header: {sink: {route_by: {name: $headers.name, one_of: tea}}}
  rows: [{op: delete, table: tea, id: 1}]

- code: K0478
  table: CREATE TABLE base (id bigint, name text); CREATE VIEW t AS SELECT DISTINCT * FROM base
  command: [check, spec.yaml, --target]
  helps:
    write to its table: {sink: {table: base}}
  rows: [{id: 1, name: tea}]

- code: K0411
  table: CREATE TABLE base (id bigint, name text); CREATE VIEW t AS SELECT id FROM base
  command: [check, spec.yaml, --target]
  helps:
    add it to the view: {sql: CREATE OR REPLACE VIEW t AS TABLE base}

- code: K0015
  source: {key: string, value: {format: json, fields: {id: int64, gone: boolean, lines: array<int64>}}}
  routes: [{for_each: lines, extract: {id: id, line: $item}, keys: [id, line], delete_keys: id, delete_when: gone}]
  value: {id: 1, gone: true, lines: [5]}
  helps:
    "give the route `mode: upsert`":
      replace: {"delete_when: gone": "delete_when: gone\n  mode: upsert"}
      rows: [{op: delete, id: 1}]
    "`delete_when: false` and no `delete_keys`":
      replace: {"delete_when: gone": "delete_when: false", "  delete_keys: id\n": ""}
  rows: [{id: 1, line: 5}]

- code: K0015
  transforms: [debezium]
  sink: {mode: upsert, keys: id, partial: true}
  value: {op: c, after: {id: 1, name: tea}}
  helps:
    remove `partial`: {sink: {partial: null}}
  rows: [{op: upsert, id: 1, name: tea}]

- code: K0015
  transforms: [debezium]
  sink: {mode: upsert, keys: id, soft_delete: gone}
  value: {op: d, before: {id: 1, name: tea}}
  helps:
    "set `debezium: {deletes: rewrite}`": {sink: {soft_delete: null}, transforms: [debezium: {deletes: rewrite}]}
  rows: [{op: update, id: 1, __deleted: "true"}]

- log: differs from field "id"
  source: {key: int64}
  sink: {mode: upsert, keys: id, keys_from: key, tombstones: skip}
  input: [{key: 9, value: {id: 1, name: tea}}]
  helps:
    rename the field:
      transforms: [replace_field: {renames: {id: own}}]
      rows: [{op: upsert, id: 9, own: 1, name: tea}]
    "set `keys_from: value`": {sink: {keys_from: value}, rows: [{op: upsert, id: 1, name: tea}]}
