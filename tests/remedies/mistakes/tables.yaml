# Keys, columns and existing tables.
- code: K0400
  source: {value: {format: json, fields: {id: int64, ID: int64}}}
  value: {id: 1, ID: 2}
  sink: {identifiers: lower}
  helps:
    rename or: {transforms: [replace_field: {renames: {ID: other}}], rows: [{id: 1, other: 2}]}
    exclude one with `replace_field`: {transforms: [replace_field: {exclude: ID}], rows: [{id: 1}]}
- code: K0401
  source: {value: {format: json, fields: {xmin: int64}}}
  value: {xmin: 1}
  helps: {rename the field with `replace_field`: {transforms: [replace_field: {renames: {xmin: left}}]}}
  rows: [{left: 1}]
- code: K0401
  source: {topics: a-topic-with-a-name-that-is-much-longer-than-what-postgresql-keeps.t}
  helps:
    set `table`: {sink: {table: t}}
    shorten the topic with `regex_router`: {transforms: [regex_router: {regex: '.*\.(.*)', replacement: $1}]}
- code: K0403
  sink: {mode: upsert, keys: ID}
  helps: {'did you mean "id"': {sink: {keys: id}}}
  rows: &upserted [{op: upsert, id: 1, name: tea}]
- code: K0403
  source: {key: int64}
  sink: {mode: upsert, keys_from: key}
  input: [{key: 1, value: {id: 1, name: tea}}, {key: 1, value: null}]
  helps:
    name that one in `keys`: {sink: {keys: id}}
    set `source.key` to a format with fields:
      source: {key: {format: json, fields: {id: int64}}}
      input: [{key: {id: 1}, value: {id: 1, name: tea}}, {key: {id: 1}, value: null}]
  rows: [{op: upsert, id: 1, name: tea}, {op: delete, id: 1}]
- code: K0403
  sink: {keys_from: kafka, keys: a}
  input: [{partition: 2, offset: 5, value: {id: 1, name: tea}}]
  helps: {"topic, partition and offset, in that order": {sink: {keys: [a, b, c]}}}
  rows: [{a: t, b: 2, c: 5, id: 1, name: tea}]
- code: K0404
  sink: {columns: {nmae: text}}
  helps: {'did you mean "name"': [nmae, name]}
- code: K0404
  sink: {mode: upsert, keys: name, newer_by: ID}
  helps: {'did you mean "id"': {sink: {newer_by: id}}}
  rows: *upserted
- code: K0404
  source: {key: int64}
  sink: {tombstones: delete, delete_keys: number}
  input: [{key: 1, value: {id: 1, name: tea}}, {key: 1, value: null}]
  helps: {name columns of the row in `delete_keys`: {sink: {delete_keys: id}}}
  rows: [{id: 1, name: tea}, {op: delete, id: 1}]
- code: K0406
  routes: [{extract: {}}]
  helps: {"set `coordinates: true`": {sink: {coordinates: true}}}
  rows: [{connect_topic: t, connect_partition: 0, connect_offset: 0, connect_timestamp: null}]
- code: K0407
  source: {value: {format: json, fields: {id: int64, ok: boolean}}}
  value: {id: 1, ok: true}
  sink: {create: true, indexing: {zonemap: ok}}
  table: SELECT
  helps: {use a column of numbers: {sink: {indexing: {zonemap: id}}}}
  rows: [{id: 1, ok: true}]
- code: K0410
  command: &check [check, spec.yaml, --target]
  table: SELECT
  helps: {"set `create: true`": {sink: {create: true}}}
- code: K0411
  command: *check
  table: CREATE TABLE t (id bigint)
  helps:
    "set `evolve: true`": {sink: {evolve: true}}
    add the column: {sql: ALTER TABLE t ADD name text}
    "`- replace_field: {exclude: [name]}`": {transforms: [replace_field: {exclude: [name]}], rows: [{id: 1}]}
- code: K0411
  command: *check
  table: CREATE TABLE t (id bigint)
  source: {value: {format: json, fields: {id: int64, "size[cm]": int64}}}
  value: {id: 1, "size[cm]": 2}
  helps: {"`- replace_field: {exclude: ['size[cm]']}`": {transforms: [replace_field: {exclude: ["size[cm]"]}]}}
  rows: [{id: 1}]
- code: K0411
  command: *check
  table: CREATE TABLE t (id bigint, name text)
  sink: {payload: true}
  helps: {remove `payload`: {sink: {payload: null}}}
- code: K0411
  command: *check
  table: CREATE TABLE t (id bigint, name text)
  sink: {coordinates: true}
  helps: {remove `coordinates`: {sink: {coordinates: null}}}
- code: K0411
  command: *check
  table: CREATE TABLE t (id bigint, name text)
  source: {value: {format: json, fields: {id: int64, NAME: string}}}
  value: {id: 1, NAME: tea}
  helps:
    set `identifiers`: {sink: {identifiers: lower}}
    rename the field with `replace_field`: {transforms: [replace_field: {renames: {NAME: name}}]}
- code: K0411
  command: *check
  table: CREATE TABLE t (id bigint, event jsonb)
  sink: {payload: true}
  routes: [{extract: {id: id, name: name}}]
  helps: {take it out of `extract`: {routes: [{extract: {id: id}}]}}
  rows: [{id: 1, event: {id: 1, name: tea}}]
- code: K0411
  command: *check
  table: CREATE TABLE t (id bigint, name text)
  source: {key: {format: json, fields: {id: int64, shard: int32}}}
  sink: {keys_from: key}
  input: [{key: {id: 1, shard: 2}, value: {id: 1, name: tea}}]
  helps: {list the key's other fields in `keys`: {sink: {keys: id}}}
- code: K0412
  command: *check
  table: CREATE TABLE t (id bigint, name text, n int NOT NULL)
  helps:
    give it a default: {sql: ALTER TABLE t ALTER n SET DEFAULT 7}
    drop its NOT NULL: {sql: ALTER TABLE t ALTER n DROP NOT NULL, rows: [{id: 1, name: tea, n: null}]}
    "`- sql: SELECT *, ... AS n`": {transforms: [sql: "SELECT *, 7 AS n"]}
  rows: [{id: 1, name: tea, n: 7}]
- code: K0412
  command: *check
  table: CREATE TABLE t (id bigint, name text NOT NULL)
  versions: [{id: long}, {id: long, name: string}]
  input: [{version: 1, value: {id: 1}}, {version: 2, value: {id: 2, name: jam}}]
  helps:
    "`evolve: true` does": {sink: {evolve: true}, rows: [{id: 1, name: null}, {id: 2, name: jam}]}
    "`- sql: SELECT *, COALESCE(name, ...) AS name`":
      transforms: [sql: "SELECT *, COALESCE(name, 'tea') AS name"]
      rows: [{id: 1, name: tea}, {id: 2, name: jam}]
- code: K0413
  command: *check
  table: CREATE TABLE t (id bigint, name text GENERATED ALWAYS AS ('tea') STORED)
  helps: {"`- replace_field: {exclude: [name]}`": {transforms: [replace_field: {exclude: [name]}]}}
- code: K0414
  command: *check
  warns: true
  table: CREATE TABLE t (id bigint, name text)
  sink: {columns: {id: integer}}
  helps: {remove this entry: {sink: {columns: null}}}
- code: K0417
  command: *check
  table: CREATE TABLE t (id bigint, name text); CREATE TABLE rejected (id bigint)
  errors: {action: dead_letter, table: rejected}
  sink: {create: true}
  helps: {use another name: [rejected, letters]}
- code: K0420
  table: CREATE TABLE t (id bigint, name timestamptz)
  command: *check
  value: {id: 1, name: "2024-06-01 12:00"}
  transforms: [timestamp_converter: {field: name, target_type: timestamp, format: "yyyy-MM-dd HH:mm"}]
  helps:
    "`time_zone: UTC`": {sink: {time_zone: UTC}, rows: [{id: 1, name: "2024-06-01T12:00:00+00:00"}]}
    Europe/Oslo: {sink: {time_zone: Europe/Oslo}, rows: [{id: 1, name: "2024-06-01T10:00:00+00:00"}]}
- code: K0421
  sink: {time_zone: Oslo}
  helps: {such as UTC or Europe/Oslo: [Oslo, Europe/Oslo]}
- code: K0422
  sink: {table: $topic}
  helps:
    write ${topic}: {sink: {table: "${topic}"}}
    "`table: '\"$topic\"'`": {sink: {table: '"$topic"'}, rows: [{table: $topic, id: 1, name: tea}]}
- code: K0423
  source: {topics: [t, T]}
  sink: {identifiers: lower}
  input: [{topic: T, value: {id: 1, name: tea}}]
  helps:
    rename one topic with `regex_router`: {transforms: [regex_router: {regex: T, replacement: u}], rows: [{table: u, id: 1, name: tea}]}
    to the other's name: {transforms: [regex_router: {regex: T, replacement: t}]}
- code: K0451
  table: SELECT
  sink: {create: true, columns: {id: integer NOT NULL}}
  helps: {write a type alone: [" NOT NULL", ""]}

- log: does not exist; create it
  table: SELECT
  source: {topics: null, topics_regex: t.*}
  input: [{topic: t, value: {id: 1, name: tea}}]
  helps: {set sink.create: {sink: {create: true}}}
- log: has no offset from UTC
  table: CREATE TABLE t (id bigint, name timestamptz)
  value: {id: 1, name: "2024-06-01 12:00:00"}
  helps: {"sink.time_zone: UTC": {sink: {time_zone: UTC}}}
  rows: [{id: 1, name: "2024-06-01T12:00:00+00:00"}]
- log: it is a tombstone
  source: {key: int64}
  sink: {mode: upsert, keys: id}
  input: [{key: 1, value: {id: 1, name: tea}}, {key: 1, value: null}]
  helps:
    "`tombstones: delete`": {sink: {tombstones: delete}, rows: [{op: upsert, id: 1, name: tea}, {op: delete, id: 1}]}
    "`tombstones: skip`": {sink: {tombstones: skip}, rows: *upserted}
- code: K0453
  warns: true
  command: *check
  table: CREATE TABLE t (id integer, name text)
  helps:
    "set `evolve: widen`": {sink: {evolve: widen}}
    change the column's type to bigint: {sql: ALTER TABLE t ALTER id TYPE bigint}
    '`columns: {id: "integer"}`': {sink: {columns: {id: integer}}}
  rows: [{id: 1, name: tea}]
