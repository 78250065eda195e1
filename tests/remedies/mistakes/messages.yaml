- code: K0479
  source: &windowed {key: {format: string, window: time}, value: {format: json, fields: {n: int64}}}
  sink: {mode: upsert, keys: item, keys_from: key}
  input: [{key: tea, window_start: 1585353600000, value: {n: 1}}]
  helps:
    add window_start to `keys`: {sink: {keys: [item, window_start]}}
    "`newer_by: window_start` and `tombstones: skip`": {sink: {newer_by: window_start, tombstones: skip}}
  rows: &hour [{op: upsert, item: tea, window_start: "2020-03-28T00:00:00Z", n: 1}]
- code: K0479
  source: *windowed
  sink: {dialect: kafka, topic: out, key: string, value: json}
  input: [{key: tea, window_start: 1585353600000, value: {n: 1}}]
  helps:
    a part of the key that is written:
      transforms: [{sql: "SELECT $key || '@' || epoch_millis($window_start) AS k", part: key}, {extract_field: k, part: key}]
      rows: [{table: out, key: tea@1585353600000, value: {n: 1}}]
    "set `tombstones: skip`": {sink: {tombstones: skip}, rows: [{table: out, key: tea, value: {n: 1}}]}
- log: end like a time window
  source: {<<: *windowed, key: string}
  sink: {mode: upsert, keys: item, keys_from: key}
  input: [{key_hex: "746561000001711e702c00", value: {n: 1}}]
  helps: {"set `window: time` in source.key": {source: *windowed, sink: {keys: [item, window_start]}}}
  rows: *hour
- code: K0351
  source: {<<: *windowed, key: string}
  transforms: [sql: "SELECT $window_start AS hour"]
  input: [{key_hex: "746561000001711e702c00", value: {n: 1}}]
  helps: {"set `window: time`": {source: *windowed}}
  rows: [{hour: "2020-03-28T00:00:00Z"}]

- log: does not start with a schema id
  avro: &tea {id: long, name: string}
  input: [{value_hex: "0206746561"}]
  helps: {"set `framing: none`": {source: &bare {value: {format: avro, schema: value.avsc, framing: none}}}}
- log: start like a schema id
  avro: *tea
  source: *bare
  input: [{value_hex: "00000000010206746561"}]
  helps: {"remove `framing: none`": {source: {value: {format: avro, schema: value.avsc}}}}
- code: K0011
  avro: *tea
  source: {value: {format: avro, framing: none}}
  helps: {as `schema`: {source: *bare}}
- code: K0011
  files: {value.proto: 'syntax = "proto3"; message Other {} message Row { int64 id = 1; string name = 2; }'}
  source: {value: {format: protobuf, framing: none, schema: value.proto}}
  helps: {name it as `message`: ["framing: none", "framing: none\n    message: Row"]}
- code: K0011
  source: {value: csv}
  helps: {name them in order: {source: &csv {value: {format: csv, fields: {id: int64, name: string}}}}}
- log: it has tabs
  source: *csv
  value: "1\ttea"
  helps: {"set `delimiter: tab`": ["format: csv", "format: csv\n    delimiter: tab"]}
- log: its 16 bytes
  source: {key: uuid}
  sink: {keys_from: key, keys: k}
  input: [{key_hex: 123e4567e89b12d3a456426614174000, value: {id: 1, name: tea}}]
  helps: {"`{cast: uuid, part: key}`": {source: {key: bytes}, transforms: [{cast: uuid, part: key}]}}
  rows: [{id: 1, name: tea, k: 123e4567-e89b-12d3-a456-426614174000}]

- log: is a NUL
  value: {id: 1, name: "t\0ea"}
  helps: {"add `strip_nul: true` to sink": {sink: {strip_nul: true}}}
- log: holds a NUL
  source: {value: {format: json, fields: {doc: json}}}
  value: {doc: {name: "t\0ea"}}
  helps: {"add `strip_nul: true` to sink": {sink: {strip_nul: true}}}
  rows: [{doc: {name: tea}}]
- log: expected an integer
  value: {id: "1", name: tea}
  helps: {"add `unquote: [id]` to source.value": ["format: json", "format: json\n    unquote: [id]"]}
- log: expected an object
  source: {value: {format: json, fields: {item.id: int64, item.name: string}}}
  transforms: [sql: "SELECT item.id, item.name"]
  value: {item: '{"id": 1, "name": "tea"}'}
  helps: {"add `unquote: [item]` to source.value": ["format: json", "format: json\n    unquote: [item]"]}
- code: K0201
  avro: {item: string}
  transforms: [sql: &inner "SELECT CAST(item.id AS int64) AS id, CAST(item.name AS string) AS name"]
  value: {item: '{"id": 1, "name": "tea"}'}
  helps: {first `cast` it to json: {transforms: [cast: {item: json}, sql: *inner]}}
- log: not a whole number
  source: {value: {format: json, fields: {at: int64}}}
  transforms: &seconds [timestamp_converter: {field: at, target_type: timestamp, unix_precision: seconds}]
  value: {at: 1585353217.91}
  helps: {declare the field decimal: [int64, decimal]}
  rows: &moment [{at: "2020-03-27T23:53:37.91"}]
- code: K0321
  avro: {at: double}
  transforms: [timestamp_converter: {field: at, target_type: timestamp}]
  value: {at: 1585353217.91}
  helps: {"add `unix_precision: seconds`": {transforms: *seconds}}
  rows: *moment
- log: finer digits than a timestamp keeps
  avro: {at: double}
  transforms: *seconds
  value: {at: 1585353217.9100003}
  helps: {"add `truncate_to: microseconds`": ["field: at", "field: at\n    truncate_to: microseconds"]}
  rows: *moment

- code: K0015
  source: {value: {format: json, fields: {id: int64, name: string}, framing: none, delimiter: ";"}}
  helps: {remove framing: &json {source: {value: {format: json, fields: {id: int64, name: string}}}}, remove delimiter: *json}
- code: K0015
  avro: *tea
  source: {value: {format: avro, schema: value.avsc, framing: none, ids: [7]}}
  helps: {remove ids: {source: *bare}}
- code: K0015
  files: {value.avsc: '"bytes"'}
  source: *bare
  transforms: [hoist_field: body]
  input: [{value_hex: "746561"}]
  helps: {"set `format: bytes`": {source: {value: bytes}}}
  rows: [{body: dGVh}]
- code: K0015
  source: {key: string, value: {format: json, fields: {n: int64}, window: time}}
  sink: {mode: upsert, keys: [item, window_start], keys_from: key}
  input: [{key_hex: "746561000001711e702c00", value: {n: 1}}]
  helps: {move window to source.key: {source: *windowed}}
  rows: *hour
- code: K0015
  avro: {id: string, name: string}
  source: {value: {format: avro, schema: value.avsc, unquote: [id]}}
  value: {id: "1", name: tea}
  helps: {convert the string with the cast: {source: {value: {format: avro, schema: value.avsc}}, transforms: [cast: {id: int64}]}}
- code: K0111
  source: {value: {format: json, fields: {id: int64, name: string}, unquote: [ID]}}
  value: {id: "1", name: tea}
  helps: {write "id": [ID, id]}
- code: K0013
  source: {value: {format: csv, fields: {id: int64, name: string}, delimiter: semicolon}}
  value: 1;tea
  helps:
    one ASCII sign: [semicolon, '";"']
    the word tab or space: {replace: {semicolon: space}, value: 1 tea}
- code: K0202
  source: {value: {format: csv, fields: {id: int64, tags: array<int64>}}}
  value: 1,[2]
  helps:
    declare it json: {replace: {array<int64>: json}, rows: [{id: 1, tags: [2]}]}
    or string: {replace: {array<int64>: string}, rows: [{id: 1, tags: "[2]"}]}
- code: K0421
  source: {value: {format: json, fields: {at: timestamp}}}
  transforms: [sql: "SELECT at AT TIME ZONE 'Norway/Oslo' AS at"]
  value: {at: "2020-03-27T23:00:00Z"}
  helps: {a name from the IANA database: [Norway/Oslo, Europe/Oslo]}
  rows: [{at: "2020-03-28T00:00:00"}]
