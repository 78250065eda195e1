# Options of source, sink, errors and runtime.
- code: K0010
  sink: {tabel: u}
  helps: {'did you mean "table"': [tabel, table]}
  rows: &in_u [{table: u, id: 1, name: tea}]
- code: K0010
  text: "table: u\n"
  helps: {'it belongs under "sink:"': ["table: u", "  table: u"]}
  rows: *in_u
- code: K0010
  text: "routes: [{table:u}]\n"
  helps: {put a space after the colon: ["table:u", "table: u"]}
  rows: *in_u
- code: K0011
  source: {topics: null}
  input: [{topic: t, value: {id: 1, name: tea}}]
  helps:
    "add `topics: [orders]`": {source: {topics: [t]}}
    a pattern as topics_regex: {source: {topics_regex: t.*}}
- code: K0011
  source: {value: avro}
  files: {row.avsc: {type: record, name: Row, fields: [{name: id, type: long}, {name: name, type: string}]}}
  helps: {name a file as `schema`: {source: {value: {format: avro, schema: row.avsc}}}}
- code: K0011
  versions: &one_version [{id: long, name: string}]
  source: {registry: null}
  helps: {"add `registry: ${SCHEMA_REGISTRY_URL}` to source": {source: {registry: "${SCHEMA_REGISTRY_URL}"}}}
- code: K0011
  versions: *one_version
  subject: Row
  source: {value: {format: avro, strategy: record}}
  helps: {"list the records' full names": {source: {value: {format: avro, strategy: record, subjects: [Row]}}}}
- code: K0011
  table: CREATE TABLE t (id bigint PRIMARY KEY, name text)
  source: {key: &id_key {format: json, fields: {id: int64}}}
  sink: {mode: upsert}
  input: [{key: {id: 1}, value: {id: 1, name: jam}}, {key: {id: 1}, value: {id: 1, name: tea}}]
  helps:
    "add `keys: [id]`": {sink: {keys: [id]}}
    "`keys_from: key`": {sink: {keys_from: key}}
- code: K0011
  table: CREATE TABLE t (id bigint, name text)
  source: {key: *id_key}
  sink: {tombstones: delete}
  input: &one_of_two_deleted
    - {key: {id: 1}, value: {id: 1, name: tea}}
    - {key: {id: 2}, value: {id: 2, name: jam}}
    - {key: {id: 2}, value: null}
  helps:
    "add `keys: [id]`": {sink: {keys: [id]}}
    "`delete_keys: [id]`": {sink: {delete_keys: [id]}}
    "`keys_from: key`": {sink: {keys_from: key}}
- code: K0011
  sink: {table: "${route}"}
  routes: [{when: id > 1, table: big}, {}]
  helps: {give each route a `name`: {routes: [{name: big, when: id > 1}, {name: t}]}}
- code: K0011
  table: CREATE TABLE t (id bigint, name text)
  errors: dead_letter
  sink: {create: true}
  helps: {"`errors: {action: dead_letter, table: rejected}`": {errors: {action: dead_letter, table: rejected}}}
- code: K0012
  text: "  table: null\n"
  helps: {'for the text, write "null"': ["table: null", 'table: "null"']}
  rows: [{table: "null", id: 1, name: tea}]
- code: K0012
  routes: []
  helps:
    add a route: {routes: [{topic: t}]}
    remove `routes`: {routes: null}
- code: K0012
  routes: [{extract: [id]}]
  sink: {payload: true}
  helps:
    "`extract: {column: path}`": {routes: [{extract: {n: id}}], rows: [{n: 1, event: {id: 1, name: tea}}]}
    "`extract: {}` for the payload alone": {routes: [{extract: {}}], rows: [{event: {id: 1, name: tea}}]}
- code: K0013
  source: {topics: "t*"}
  input: [{topic: t-eu, value: {id: 1, name: tea}}]
  helps: {'".*" stands for any text': {source: {topics: null, topics_regex: t.*}}}
  rows: [{table: t-eu, id: 1, name: tea}]
- code: K0013
  source: {topics: "t-[a-z]+"}
  input: [{topic: t-eu, value: {id: 1, name: tea}}]
  helps: {source.topics_regex: ["topics:", "topics_regex:"]}
  rows: [{table: t-eu, id: 1, name: tea}]
- code: K0013
  sink: {mode: upsrt, keys: id}
  helps: {'did you mean "upsert"': [upsrt, upsert]}
  rows: &upserted [{op: upsert, id: 1, name: tea}]
- code: K0013
  sink: {dialect: postgresql}
  helps: {'did you mean "postgres"': [postgresql, postgres]}
- code: K0013
  table: CREATE TABLE t (id bigint, name text)
  sink: {url: "jdbc:${DATABASE_URL}"}
  helps: {'remove "jdbc:"': ["jdbc:", ""]}
- code: K0013
  runtime: {batch: {linger: 5}}
  helps: {write a: ["linger: 5", "linger: 5ms"]}
- code: K0014
  runtime: {workers: 0}
  helps: {it goes from 1 to 256: {runtime: {workers: 1}}}
- code: K0015
  runtime: {workers: 16, memory: 64MB}
  helps:
    raise it to 100MB: {runtime: {workers: 16, memory: 100MB}}
    lower runtime.workers: {runtime: {workers: 8, memory: 64MB}}
- code: K0015
  source: {topics_regex: t.*}
  helps: {keep one of the two: {source: {topics_regex: null}}}
- code: K0015
  avro: {id: long, name: string}
  source: {value: {format: avro, schema: value.avsc, fields: {id: string}}}
  helps:
    use the cast transform: {source: {value: {format: avro, schema: value.avsc}}, transforms: [cast: {id: string}]}
  rows: [{id: "1", name: tea}]
- code: K0015
  avro: {id: long, name: string}
  source: {value: {format: string, schema: value.avsc}}
  helps: {name the format that the file is for: ["format: string", "format: avro"]}
- code: K0015
  table: CREATE TABLE t (id bigint, name text, a text, b int, c bigint)
  source: {key: *id_key}
  sink: {keys_from: kafka, keys: [a, b, c], tombstones: delete}
  input: *one_of_two_deleted
  helps: {add delete_keys: {sink: {delete_keys: id}}}
  rows: [{id: 1, name: tea, a: t, b: 0, c: 0}]
- code: K0015
  table: CREATE TABLE t (id bigint, name text PRIMARY KEY); INSERT INTO t VALUES (0, 'tea')
  sink: {keys: name, newer_by: id}
  input: [{value: {id: 1, name: tea}}, {value: {id: -1, name: tea}}]
  helps:
    "set `mode: upsert`": {sink: {mode: upsert}}
    "`mode: update`": {sink: {mode: update}}
- code: K0015
  avro: {id: [long, string]}
  value: {id: 1}
  sink: {payload_namespaces: true}
  routes: [{extract: {}}]
  helps: {"add `payload: true`": {sink: {payload: true}}}
  rows: [{event: {id: {long: 1}}}]
- code: K0015
  sink: {topic: u}
  helps: {remove it; it is for kafka: {sink: {topic: null}}}
- code: K0015
  table: CREATE TABLE t (id bigint, name text)
  errors: {table: rejected}
  sink: {create: true}
  helps:
    "set `action: dead_letter`": {errors: {action: dead_letter, table: rejected}}
    remove this: {errors: null}
- code: K0015
  routes: [{when: id > 1, drop: true, extract: {id: id}}, {extract: {id: id}}]
  input: [{value: {id: 1}}, {value: {id: 2}}]
  helps:
    remove `extract`: {routes: [{when: id > 1, drop: true}, {extract: {id: id}}], rows: [{id: 1}]}
    or `drop`: {replace: {"  drop: true\n": ""}, rows: [{id: 1}, {id: 2}]}
- code: K0015
  sink: {mode: upsert, keys: id, keys_from: all}
  helps:
    remove `keys`: {sink: {keys: null}}
    or `keys_from`: {sink: {keys_from: null}}
  rows: [{op: upsert, id: 1, name: tea}]
- code: K0016
  table: CREATE TABLE t (id bigint, name text)
  source: {key: *id_key}
  sink: {delete_keys: id}
  input: *one_of_two_deleted
  helps:
    "add `tombstones: delete`": {sink: {tombstones: delete}}
    remove delete_keys: {sink: {delete_keys: null}, rows: [{id: 1, name: tea}, {id: 2, name: jam}]}
- code: K0016
  warns: true
  source: {key: *id_key}
  sink: {delete_keys: id, tombstones: skip}
  helps: {remove delete_keys: {sink: {delete_keys: null}}}
- code: K0020
  sink: {table: "${NAME"}
  env: {NAME: u}
  helps:
    write ${NAME}: {sink: {table: "${NAME}"}}
    ${NAME:-default}: {sink: {table: "${OTHER:-u}"}}
    $${ stands for a plain ${: {sink: {table: "$${NAME"}, rows: [{table: "${NAME", id: 1, name: tea}]}
  rows: *in_u
- code: K0021
  sink: {mode: upsert, keys: "${KEY}"}
  helps: {write its value out: {sink: {keys: id}}}
  rows: *upserted
- code: K0022
  command: [build, spec.yaml, --emit, c, -o, out.c]
  sink: {password: hunter2}
  env: {PASSWORD: hunter2}
  helps: {"write ${NAME}": {sink: {password: "${PASSWORD}"}}}
- code: K0023
  command: &check [check, spec.yaml]
  source: {properties: {group.id: g, auto.offset.reset: latest, max.poll.records: 5, enable.auto.commit: true}}
  helps:
    use source.group: &own_options {source: {properties: null, group: g, start: latest}, runtime: {batch: {records: 5}}}
    use source.start: *own_options
    use runtime.batch.records: *own_options
- code: K0023
  source: {properties: {group.protocol: consumer, session.timeout.ms: 6000}}
  helps: {or remove group.protocol: ["    group.protocol: consumer\n", ""]}
- code: K0023
  source: {properties: {group.remote.assignor: range}}
  helps: {"add `group.protocol": {source: {properties: {group.protocol: consumer}}}}
- code: K0023
  command: *check
  source: {properties: {fetch.min.byte: 5}}
  helps: {'did you mean "fetch.min.bytes"': [fetch.min.byte, fetch.min.bytes]}
- code: K0803
  untranslated: [transforms.mask]
  helps: {add this part to the spec: {untranslated: null, transforms: [mask_field: name]}}
  rows: [{id: 1, name: ""}]

- code: K0040
  extends: Common.YML
  files: {common.yml: "errors: skip"}
  helps: {'did you mean "common.yml"?': {extends: common.yml}}

- code: K0040
  extends: errors.yaml
  files: {shared/errors.yaml: "errors: skip"}
  helps: {by its path from this file's folder: {extends: shared/errors.yaml}}

- code: K0041
  extends: common.yaml
  files: {common.yaml: "extends: spec.yaml"}
  helps: {remove this: {files: {common.yaml: "errors: skip"}}}

- code: K0012
  extends: common.yaml
  files: {common.yaml: "- skip"}
  helps: {under keys such as: {files: {common.yaml: "errors: skip"}}}

- code: K0042
  extends: common.yaml
  files: {common.yaml: "transforms: [mask_field: name]"}
  transforms: [keep_if: name IS NOT NULL]
  helps:
    "add the item `inherited`": {transforms: [keep_if: name IS NOT NULL, inherited], rows: [{id: 1, name: ""}]}
    "add `replaces: transforms`": {replaces: transforms}

- code: K0013
  extends: common.yaml
  files: {common.yaml: "transforms: [mask_field: name]"}
  transforms: [keep_if: id > 0]
  replaces: transform
  helps: {"write `transforms`": {replaces: transforms}}
