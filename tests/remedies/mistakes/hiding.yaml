# The hash is the well-known HMAC-SHA256 of that sentence under the key "key".
- code: K0600
  source: &keyed {key: {format: json, fields: {name: string}}}
  transforms: [mask_field: name]
  sink: {mode: upsert, keys_from: key}
  env: &key {HASH_KEY: key}
  input: &secret
    - key: {name: &sentence The quick brown fox jumps over the lazy dog}
      value: {id: 1, name: *sentence}
  helps:
    "`- {sql: \"SELECT *, hmac_sha256('${HASH_KEY}', name) AS name\", part: key}`":
      transforms: [mask_field: name, {sql: &hashed "SELECT *, hmac_sha256('${HASH_KEY}', name) AS name", part: key}]
  rows: &rows [{op: upsert, id: 1, name: &hash f7bc83f430538424b13298e6aa6fb143ef4d59a14946175997479dbc2d1a3cd8}]
- code: K0600
  source: *keyed
  transforms: [value_to_key: name, mask_field: name]
  sink: {mode: upsert, keys_from: key}
  env: *key
  input: *secret
  helps:
    "`- sql: SELECT *, hmac_sha256('${HASH_KEY}', name) AS name`": {transforms: [sql: *hashed, value_to_key: name]}
  rows: *rows
- code: K0600
  source: {key: string}
  transforms: [&md5 {sql: "SELECT *, md5(name) AS name"}]
  sink: {mode: upsert, keys: name, tombstones: delete}
  input: [{key: *sentence, value: {id: 1, name: *sentence}}]
  helps:
    "`- {sql: \"SELECT HASH($key) AS name\", part: key}`, where HASH is the same as in the value":
      transforms: [*md5, {sql: SELECT md5($key) AS name, part: key}]
  rows: [{op: upsert, id: 1, name: 9e107d9d372bb6826bd81d3542a419d6}]
- code: K0603
  table: CREATE TABLE t (id bigint, name text)
  sink: {create: true}
  transforms: [mask_field: name]
  errors: {action: dead_letter, table: rejected}
  helps:
    "add `keep: coordinates`": {errors: {action: dead_letter, table: rejected, keep: coordinates}}
    "`keep: bytes`": {errors: {action: dead_letter, table: rejected, keep: bytes}}
  rows: [{id: 1, name: ""}]
- code: K0604
  source: *keyed
  transforms: [mask_field: name]
  sink: {mode: upsert, keys: name}
  env: *key
  input: *secret
  helps:
    "`sql: SELECT *, hmac_sha256('${HASH_KEY}', CAST(name AS string)) AS name`":
      transforms: [sql: "SELECT *, hmac_sha256('${HASH_KEY}', CAST(name AS string)) AS name"]
  rows: *rows
