# Oracle and Netezza, in dry runs.
- code: K0401
  source: {value: {format: json, fields: {'a"b': int64}}}
  value: {'a"b': 1}
  sink: {dialect: oracle}
  helps: {rename the field with `replace_field`: {transforms: [replace_field: {renames: {'a"b': ab}}]}}
  rows: [{ab: 1}]
- code: K0407
  sink: {dialect: netezza, mode: upsert, keys: id, indexing: {distribute: name}}
  helps: {distribute by columns of `keys`: {sink: {indexing: {distribute: id}}}}
  rows: &upserted [{op: upsert, id: 1, name: tea}]
- code: K0451
  sink: {dialect: oracle, columns: {name: text}}
  helps: {VARCHAR2: {sink: {columns: {name: VARCHAR2(10)}}}}
- code: K0452
  sink: {dialect: oracle, mode: insert_ignore}
  helps: {set `keys`: {sink: {keys: id}}}
  rows: [{op: insert_ignore, id: 1, name: tea}]
- code: K0452
  sink: {dialect: oracle, mode: upsert, keys: name, columns: {name: CLOB}}
  helps: {give it a type with a length: [CLOB, VARCHAR2(10)]}
  rows: *upserted
- code: K0452
  source: {value: {format: json, fields: {a: json, b: json}}}
  value: {a: {x: 1}, b: [2]}
  sink: {dialect: netezza}
  helps: {give narrower types under sink.columns: {sink: {columns: {b: NVARCHAR(100)}}}}
  rows: [{a: {x: 1}, b: "[2]"}]
- log: which Oracle would store as NULL
  sink: {dialect: oracle}
  value: {id: 1, name: ""}
  helps: {sink.empty_as_null accepts that: {sink: {empty_as_null: true}}}
  rows: [{id: 1, name: null}]

# Tile38.
- code: K0012
  source: &places {key: string, value: {format: json, fields: {id: string, lat: float64, lon: float64}}}
  input: &here [{key: a, value: {id: a, lat: 1, lon: 2}}]
  sink: {dialect: tile38, commands: [fleet event.id POINT event.lat event.lon]}
  helps: {"write `commands: {trains: {set:": {sink: {commands: {t: {set: &point fleet event.id POINT event.lat event.lon}}}}}
  rows: &set [{op: upsert, command: [SET, fleet, a, POINT, "1", "2"]}]
- code: K0016
  warns: true
  source: *places
  input: *here
  sink: {dialect: tile38, commands: {t: *point, u: *point}}
  helps:
    add it to source.topics: {source: {topics: [t, u]}}
    remove this command: {sink: {commands: {t: *point}}}
  rows: *set
- code: K0430
  source: *places
  input: *here
  sink: {dialect: tile38, commands: {t: fleet event.id event.lat event.lon}}
  helps: {POINT lat lon: {sink: {commands: {t: *point}}}}
  rows: *set
- code: K0431
  source: *places
  input: *here
  sink: {dialect: tile38, commands: {t: fleet event.id POINT lat event.lon}}
  helps: {a field of the record is written event.NAME: [POINT lat, POINT event.lat]}
  rows: *set
- code: K0431
  source: *places
  input: *here
  sink: {dialect: tile38, commands: {t: fleet event.id FIELD z event.lat POINT event.lat event.lon}}
  helps: {give the field another name: [FIELD z, FIELD height]}
  rows: [{op: upsert, command: [SET, fleet, a, FIELD, height, "1", POINT, "1", "2"]}]
- code: K0431
  source: {key: string, value: {format: json, fields: {id: string, lat: boolean, lon: float64}}}
  input: [{key: a, value: {id: a, lat: true, lon: 2}}]
  sink: {dialect: tile38, commands: {t: *point}}
  helps: {convert this one with `cast`: {transforms: [cast: {lat: int32}]}}
  rows: *set
- code: K0431
  versions: [{id: string, lon: double}, {id: string, lat: double, lon: double}]
  source: {key: string}
  input: [{version: 1, key: a, value: {id: a, lon: 2}}]
  sink: {dialect: tile38, commands: {t: *point}}
  helps:
    give it a value with COALESCE: {transforms: [sql: "SELECT *, COALESCE(lat, 1) AS lat"]}
    "`min_version`": {source: {value: {format: avro, min_version: 2}}, input: *here}
  rows: *set
- code: K0432
  source: *places
  input: *here
  transforms: [regex_router: {regex: t, replacement: u}]
  sink: {dialect: tile38, commands: {other: *point}}
  helps:
    as it is after any router: {sink: {commands: {u: *point}}}
  rows: [{op: upsert, table: u, command: [SET, fleet, a, POINT, "1", "2"]}]
- code: K0432
  source: {<<: *places, topics: "${TOPIC}"}
  env: {TOPIC: t}
  input: *here
  sink: {dialect: tile38, commands: {}}
  helps: {as source.topics spells it: {sink: {commands: {"${TOPIC}": *point}}}}
  rows: *set
- code: K0433
  source: *places
  input: [{key: a, value: {id: a, lat: 1, lon: 2}}, {key: a, value: null}]
  sink: {dialect: tile38, tombstones: delete, commands: {t: event.id event.id POINT event.lat event.lon}}
  helps:
    use a fixed key, and an id that is the record's key:
      sink: {commands: {t: fleet $key POINT event.lat event.lon}}
      rows: [{op: upsert, command: [SET, fleet, a, POINT, "1", "2"]}, {op: delete, command: [DEL, fleet, a]}]
    "`tombstones: skip`": {sink: {tombstones: skip}, rows: [{op: upsert, command: [SET, a, a, POINT, "1", "2"]}]}

# Kafka topics.
- code: K0011
  sink: &to_json {dialect: kafka, topic: u, value: json}
  transforms: [value_to_key: name, {extract_field: name, part: key}]
  helps:
    "`key: string`": {sink: {key: string}}
    json: {sink: {key: json}}
    bytes: {sink: {key: bytes}}
  rows: [{table: u, key: tea, value: {id: 1, name: tea}}]
- code: K0011
  versions: [{id: long, name: string}]
  avro: {id: long, name: string}
  source: {registry: null, value: {format: avro, schema: value.avsc}}
  sink: &to_avro {dialect: kafka, topic: u, value: avro}
  helps: {"add `registry: ${SCHEMA_REGISTRY_URL}` to sink": {sink: &registered {registry: "${SCHEMA_REGISTRY_URL}"}}}
  rows: &message [{table: u, key: null, value: {id: 1, name: tea}}]
- code: K0015
  sink: {<<: *to_json, brokers: "${OTHER_BROKERS}"}
  helps:
    "add `delivery: at_least_once`": {sink: {delivery: at_least_once}}
    remove brokers: {sink: {brokers: null}}
  rows: *message
- code: K0015
  sink: {<<: [*to_json, *registered], record: shop.Row}
  helps:
    "set `value: avro`": {sink: {value: avro}}
    remove record: {sink: {record: null}}
  rows: *message
- code: K0015
  sink: *to_json
  errors: {action: dead_letter, table: rejected}
  helps: {"`errors: {action: dead_letter, topic: rejected}`": ["table: rejected", "topic: rejected"]}
  rows: *message
- code: K0460
  source: {value: {format: json, fields: {a.b: int64}}}
  value: {a: {b: 1}}
  transforms: [flatten]
  sink: {<<: [*to_avro, *registered]}
  helps:
    rename it with `replace_field`: {transforms: [flatten, replace_field: {renames: {a.b: a_b}}]}
    give `flatten` the delimiter _: {transforms: [flatten: _]}
  rows: [{table: u, key: null, value: {a_b: 1}}]
- code: K0460
  sink: {<<: [*to_avro, *registered], record: shop-row}
  helps: {with dots after its namespace: [shop-row, shop.row]}
  rows: *message
- code: K0461
  source: {value: json}
  sink: {<<: [*to_avro, *registered]}
  helps: {declare them in the source: {source: {value: {format: json, fields: {id: int64, name: string}}}}}
  rows: *message
- code: K0462
  command: [check, spec.yaml]
  versions: [{id: long, name: long}]
  subject: u-value
  source: {value: {format: json, fields: {id: int64, name: string}}}
  sink: *to_avro
  helps:
    change the fields: {transforms: [replace_field: {exclude: name}], sink: {record: Row}, rows: [{table: u, key: null, value: {id: 1}}]}
    or the topic: {sink: {topic: v}, rows: [{table: v, key: null, value: {id: 1, name: tea}}]}
- code: K0463
  sink: {dialect: kafka, value: json}
  helps:
    name another in sink.topic: {sink: {topic: u}}
    with INSERT INTO: {transforms: [sql: INSERT INTO u SELECT *]}
    with a router: {transforms: [regex_router: {regex: t, replacement: u}]}
  rows: *message

# C handlers. A dry run prints the struct that the handler would get.
- code: K0440
  sink: {dialect: c, handler: sink.c}
  files: &handler
    src/sink.c: |
      enum kspec_verdict kspec_open(struct kspec_sink *sink) { return KSPEC_ACCEPT; }
      enum kspec_verdict kspec_write(struct kspec_sink *sink, const struct kspec_record *record) { return KSPEC_ACCEPT; }
      enum kspec_verdict kspec_flush(struct kspec_sink *sink) { return KSPEC_ACCEPT; }
      void kspec_close(struct kspec_sink *sink) {}
  helps: {by its path from the spec's folder: [sink.c, src/sink.c]}
  rows:
    - &call {table: handler, topic: t, partition: 0, offset: 0, timestamp: null, route: "", deleted: false, key: null, value: {id: 1, name: tea}}
- code: K0203
  versions: [{id: long}, {id: boolean}]
  input: [{version: 1, value: {id: 1}}, {version: 2, value: {id: true}}]
  sink: {dialect: c, handler: src/sink.c}
  files: *handler
  helps:
    "`cast`": {transforms: [cast: {id: string}], rows: [{<<: *call, value: {id: "1"}}, {<<: *call, offset: 1, value: {id: "true"}}]}
    "`min_version`":
      source: {value: {format: avro, min_version: 2}}
      input: [{value: {id: true}}]
      rows: [{<<: *call, value: {id: true}}]
