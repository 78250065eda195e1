- code: K0206
  sink: &by_id {mode: upsert, keys: id}
  transforms: [insert_field: {topic_field: topic}, debezium]
  input: &created_and_deleted
    - {value: {op: c, after: {id: 1, name: tea}}}
    - {value: {op: d, before: {id: 1, name: tea}}}
  helps: {move it to the top of the list: {transforms: [debezium, insert_field: {topic_field: topic}]}}
  rows: [{op: upsert, id: 1, name: tea, topic: t}, {op: delete, id: 1}]
- code: K0330
  avro: &event
    op: string
    before: ["null", {type: record, name: Value, fields: [{name: id, type: long}, {name: name, type: string}]}]
    after: ["null", Value]
    source: {type: record, name: Source, namespace: io.debezium.connector.postgresql, fields: [{name: table, type: string}]}
  source: {key: {format: json, fields: {id: int64}}}
  files: &key {key.avsc: {type: record, name: Key, fields: [{name: id, type: long}]}}
  sink: {mode: upsert, keys: name}
  transforms: [debezium]
  input: &whole
    - {key: {id: 1}, value: {op: c, before: null, after: {id: 1, name: tea}, source: {table: t}}}
    - {key: {id: 1}, value: {op: d, before: {id: 1, name: tea}, after: null, source: {table: t}}}
  helps:
    name the primary key in `keys`: {sink: {keys: id}, rows: &followed [{op: upsert, id: 1, name: tea}, {op: delete, id: 1}]}
    "`debezium: {replica_identity: full}`":
      transforms: [debezium: {replica_identity: full}]
      rows: [{op: upsert, id: 1, name: tea}, {op: delete, name: tea}]
- code: K0331
  source: {topics: [t, u]}
  sink: {<<: *by_id, table: both}
  transforms: [debezium: {truncates: truncate}]
  input: [{topic: t, value: {op: c, after: {id: 1, name: tea}}}, {topic: u, value: {op: t, before: null, after: null, source: {table: t}}}]
  helps:
    give each a table of its own: {sink: {table: null}, rows: [{op: upsert, id: 1, name: tea}, {op: truncate, table: u}]}
    remove `truncates`:
      transforms: [debezium]
      input: [{topic: t, value: {op: c, after: {id: 1, name: tea}}}]
      rows: [{op: upsert, table: both, id: 1, name: tea}]
- code: K0332
  warns: true
  avro: *event
  source: {key: {format: avro, schema: key.avsc}}
  files: *key
  input: *whole
  helps:
    "add `transforms: [debezium]` and `keys`": {transforms: [debezium], sink: {keys: id}, rows: *followed}
    "set `payload: true`":
      sink: {payload: true}
      input: [{value: &created {op: c, before: null, after: {id: 1, name: tea}, source: {table: t}}}]
      rows: [{<<: *created, event: *created}]
- code: K0403
  sink: {mode: insert}
  transforms: [debezium]
  input: *created_and_deleted
  helps:
    set `keys`: {sink: {keys: id}}
    or `delete_keys`: {sink: {delete_keys: id}}
    "`debezium: {deletes: drop}`": {transforms: [debezium: {deletes: drop}], rows: [{id: 1, name: tea}]}
    "`rewrite` to mark them":
      transforms: [debezium: {deletes: rewrite}]
      rows: [{id: 1, name: tea, __deleted: "false"}, {id: 1, name: tea, __deleted: "true"}]
    "set `debezium: {replica_identity: full}`":
      transforms: [debezium: {replica_identity: full}]
      rows: [{id: 1, name: tea}, {op: delete, id: 1, name: tea}]
  rows: [{id: 1, name: tea}, {op: delete, id: 1}]
- code: K0204
  source: {value: json}
  sink: *by_id
  transforms: [debezium]
  input: *created_and_deleted
  helps: {"`value: {format: json, fields: {id: int64}}`": {source: {value: {format: json, fields: {id: int64, name: string}}}}}
  rows: *followed

- log: the source table was truncated
  table: CREATE TABLE t (id bigint PRIMARY KEY, name text); INSERT INTO t VALUES (7, 'jam')
  sink: *by_id
  transforms: [debezium]
  input: [{value: {op: t, before: null, after: null, source: {table: t}}}, {value: {op: c, after: {id: 1, name: tea}}}]
  helps:
    "`debezium: {truncates: truncate}`": {transforms: [debezium: {truncates: truncate}]}
    "`skip` to keep the rows": {transforms: [debezium: {truncates: skip}], rows: [{id: 1, name: tea}, {id: 7, name: jam}]}
- code: K0406
  avro: &document {op: string, before: ["null", string], after: ["null", string]}
  source: {key: {format: json, fields: {id: string}}}
  sink: {keys_from: key}
  transforms: [debezium]
  input: &stored [{key: {id: "1"}, value: {op: c, before: null, after: '{"_id": 1, "id": 5, "name": "tea"}'}}]
  helps:
    "`fields: {name: string}`":
      replace: {"format: avro": "format: avro\n    fields: {name: string}"}
      rows: [{op: upsert, id: "1", name: tea}]
    "store the document with `payload: true`":
      sink: {payload: true}
      rows: [{op: upsert, id: "1", event: {_id: 1, id: 5, name: tea}}]
- code: K0400
  source: {key: {format: json, fields: {id: string}}, value: {format: json, fields: {id: int64}}}
  sink: {keys_from: key}
  transforms: [debezium: {documents: true}]
  input: *stored
  helps:
    "declare `_id` too, and set `keys: _id`":
      source: {value: {format: json, fields: {_id: int64, id: int64}}}
      sink: {keys_from: null, keys: _id}
  rows: [{op: upsert, _id: 1, id: 5}]
- code: K0015
  sink: {dialect: oracle, url: DSN=x, evolve: widen}
  helps: {"set `evolve: true`": {sink: {evolve: true}}}
- code: K0204
  source: {value: json}
  sink: {payload: true, keys: id}
  transforms: [debezium]
  value: {op: c, after: {id: 1, name: tea}}
  helps:
    "`value: {format: json, fields: {id: int64}}`":
      source: {value: {format: json, fields: {id: int64}}}
      rows: [{op: upsert, id: 1, event: {id: 1, name: tea}}]
    remove the transform:
      transforms: []
      sink: {keys: null}
      rows: [{event: {op: c, after: {id: 1, name: tea}}}]
