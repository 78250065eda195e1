# Finding schemas, their versions, and records that do not fit them.
- code: K0100
  source: {value: {format: connect_json, schema: row.json}}
  files: {row.json: {schema: &struct {type: struct, fields: [{field: id, type: int64}, {field: name, type: string}]}, payload: {}}}
  value: {schema: *struct, payload: {id: 1, name: tea}}
  helps: {'keep only the value of its member "schema"': {files: {row.json: *struct}}}
- code: K0100
  source: {value: {format: json_schema, schema: row.proto}}
  files: &proto {row.proto: 'syntax = "proto3"; package shop; message Other {} message Row { int64 id = 1; string name = 2; }'}
  helps: {name the format that it is written for: {source: {value: {format: protobuf, schema: row.proto, message: shop.Row}}}}
- code: K0101
  source: {value: {format: protobuf, schema: row.proto, message: shop.Rows}}
  files: *proto
  helps: {'did you mean "shop.Row"': [shop.Rows, shop.Row]}
- code: K0111
  transforms: [sql: SELECT ID]
  value: {id: 1, ID: 2}
  helps:
    write "id": {replace: {SELECT ID: SELECT id}, rows: [{id: 1}]}
    declare this one too: {source: {value: {format: json, fields: {id: int64, ID: int64}}}, rows: [{ID: 2}]}
- code: K0111
  transforms: [keep_if: name = "tea"]
  value: {id: 1, name: tea, tea: tea}
  helps:
    in single quotes: {transforms: [keep_if: name = 'tea'], rows: [{id: 1, name: tea}]}
    declare it: {source: {value: {format: json, fields: {name: string, tea: string}}}, rows: [{name: tea, tea: tea}]}
- code: K0111
  source: {value: json}
  transforms: [sql: 'SELECT id WHERE name IN ("tea")']
  helps: {in single quotes: {transforms: [sql: "SELECT id WHERE name IN ('tea')"]}}
  rows: [{id: 1}]
- code: K0140
  source: {value: {format: json, fields: {a..b: int64}}}
  value: {a: {b: 1}, a.b: 2}
  helps:
    put one dot between names: {replace: {a..b: a.b}, rows: [{a: {b: 1}}]}
    backticks around a name that holds a dot: {replace: {a..b: "'`a.b`'"}, rows: [{a.b: 2}]}
- code: K0140
  source: {value: {format: json, fields: {a: json, a.b: int64}}}
  value: {a: {b: 1}}
  helps:
    give a type either to an object: {source: {value: {format: json, fields: {a: json}}}}
    or to paths within it: {source: {value: {format: json, fields: {a.b: int64}}}}
  rows: [{a: {b: 1}}]
- code: K0150
  versions: &one_version [{id: long, name: string}]
  source: {value: {format: avro, min_version: 2}}
  helps: {lower `min_version`: ["min_version: 2", "min_version: 1"]}
- code: K0150
  versions: *one_version
  subject: t-Row
  avro: {id: long, name: string}
  helps:
    "`strategy`": {source: {value: {format: avro, strategy: topic_record}}}
    "`subjects`": {source: {value: {format: avro, subjects: [t-Row]}}}
    a `schema` file: {source: {value: {format: avro, schema: value.avsc}}}
- code: K0151
  avro: {id: long, name: string}
  source: {value: {format: avro, schema: schemas/value.avsc}}
  helps: {by its path from the spec's folder: [schemas/, ""]}
- code: K0152
  versions: *one_version
  source: {value: protobuf}
  helps: {"set `value: avro`": {source: {value: avro}}}
- code: K0202
  source: {value: {format: json, fields: {id: in64, name: string}}}
  helps: {'did you mean "int64"': [in64, int64]}
- code: K0202
  source: {value: {format: json, fields: {id: array<int64}}}
  value: {id: [1]}
  helps: {'"array<int64>"': [array<int64, array<int64>]}
  rows: [{id: [1]}]
- code: K0203
  versions: &retyped [{id: long}, {id: boolean}]
  input: &of_both [{version: 1, value: {id: 1}}, {version: 2, value: {id: true}}]
  helps:
    "`cast` the field to one type": {transforms: [cast: {id: string}], rows: [{id: "1"}, {id: "true"}]}
    if the older versions are gone from the topic, set `min_version`:
      source: {value: {format: avro, min_version: 2}}
      input: [{value: {id: true}}]
      rows: [{id: true}]
- code: K0405
  warns: true
  versions: [{id: long, name: string}, {id: long, title: string}]
  input: [{version: 1, value: {id: 1, name: tea}}, {version: 2, value: {id: 2, title: jam}}]
  helps:
    rename it back with `replace_field`:
      transforms: [replace_field: {renames: {title: name}}]
      rows: [{id: 1, name: tea}, {id: 2, name: jam}]
    set `min_version`:
      source: {value: {format: avro, min_version: 2}}
      input: [{value: {id: 2, title: jam}}]
      rows: [{id: 2, title: jam}]
- code: K0406
  source: {value: json}
  files: {row.json: {type: object, properties: {id: {type: integer}, name: {type: string}}}}
  helps:
    "`value: {format: json, fields: {id: int64}}`": {source: {value: {format: json, fields: {id: int64}}}, rows: [{id: 1}]}
    give a `schema` file: {source: {value: {format: json, schema: row.json}}}

- log: the bytes look like JSON
  avro: {id: long, name: string}
  input: [{value_hex: 7b226964223a317d}]
  helps: {set source.value to json: {source: {value: {format: json, fields: {id: int64}}}}}
  rows: [{id: 1}]
- log: not an envelope
  source: {value: {format: connect_json, schema: row.json}}
  files: {row.json: *struct}
  input: [{value_hex: 7b226964223a317d}]
  helps: {set source.value to json: {source: {value: {format: json, fields: {id: int64}}}}}
  rows: [{id: 1}]
- log: it has none of the fields
  input: [{value: {beat: 1}}, {value: {id: 1, name: tea}}]
  helps: {"add `keep_if: has(FIELD)`": {transforms: [keep_if: has(id)]}}
- log: finer than a microsecond
  source: {value: {format: protobuf, schema: row.proto}}
  files: {row.proto: 'syntax = "proto3"; import "google/protobuf/timestamp.proto"; message Row { google.protobuf.Timestamp at = 1; }'}
  value: {at: "2024-06-01T12:00:00.123456789Z"}
  transforms: [sql: SELECT epoch_nanos(at) AS n]
  helps:
    "`nanos: truncate`": {replace: {"format: protobuf": "format: protobuf\n    nanos: truncate"}, rows: [{n: 1717243200123456000}]}
    "`nanos: keep`": {replace: {"format: protobuf": "format: protobuf\n    nanos: keep"}, rows: [{n: 1717243200123456789}]}
