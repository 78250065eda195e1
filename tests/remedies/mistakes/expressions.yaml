- code: K0021
  transforms: [sql: "SELECT '${topic}' AS origin"]
  helps: {"write $topic, outside the quotes": ["'${topic}'", $topic]}
  rows: [{origin: t}]
- code: K0022
  command: [build, spec.yaml, --emit, c, -o, out.c]
  transforms: [sql: "SELECT left(hmac_sha256('key', name), 8) AS name"]
  value: {name: The quick brown fox jumps over the lazy dog}
  env: {KEY: key}
  helps: {"write '${NAME}'": ["'key'", "'${KEY}'"]}
  rows: [{name: f7bc83f4}]
- code: K0350
  transforms: [keep_if: id == 1]
  input: &tea_and_jam [{value: {id: 1, name: tea}}, {value: {id: 2, name: jam}}]
  helps: {SQL compares with =: ["==", "="]}
- code: K0350
  transforms: [keep_if: id > 0 && id < 2]
  input: *tea_and_jam
  helps: {SQL spells it AND: ["&&", AND]}
- code: K0350
  transforms: [keep_if: id > 0 AND !(id = 2)]
  input: *tea_and_jam
  helps: {SQL spells it NOT: ["!", "NOT "]}
- code: K0350
  transforms: [keep_if: 0 < id < 2]
  input: *tea_and_jam
  helps:
    join them with AND: [id < 2, id AND id < 2]
    use BETWEEN: [0 < id < 2, id BETWEEN 1 AND 1]
- code: K0350
  transforms: [keep_if: name NOT NULL]
  input: &tea_and_null [{value: {id: 1, name: tea}}, {value: {id: 2, name: null}}]
  helps: {a test for null is IS NOT NULL: [NOT, IS NOT]}
- code: K0350
  transforms: [keep_if: name IS 'tea']
  input: *tea_and_jam
  helps: {values are compared with =: [" IS ", " = "]}
- code: K0350
  transforms: [keep_if: "name = ${NAME}"]
  env: {NAME: tea}
  input: *tea_and_jam
  helps: {a variable goes in quotes: ["${NAME}", "'${NAME}'"]}
- code: K0350
  transforms: [keep_if: name <> green tea]
  input: [{value: {id: 1, name: tea}}, {value: {id: 2, name: green tea}}]
  helps: {a string goes in single quotes: [green tea, "'green tea'"]}
- code: K0350
  transforms: [sql: SELECT id + 1]
  helps: {"add one: ... AS total": [id + 1, id + 1 AS total]}
  rows: [{total: 2}]
- code: K0350
  source: {value: {format: json, fields: {end: int64}}}
  value: {end: 1}
  transforms: [sql: SELECT end]
  helps: {goes in backticks: [SELECT end, SELECT `end`]}
  rows: [{end: 1}]
- code: K0350
  source: {value: {format: json, fields: {2nd: int64}}}
  value: {2nd: 1}
  transforms: [sql: SELECT 2nd]
  helps: {a name that starts with a digit goes in backticks: [SELECT 2nd, SELECT `2nd`]}
  rows: [{2nd: 1}]
- code: K0350
  transforms: [sql: SELECT $headers AS trace]
  input: [{headers: {trace-id: x}, value: {id: 1}}]
  helps: {$headers.`trace-id`: [$headers, $headers.`trace-id`]}
  rows: [{trace: x}]
- code: K0350
  transforms: [sql: SELECT $topik AS origin]
  helps: {'did you mean "$topic"': [$topik, $topic]}
  rows: [{origin: t}]
- code: K0350
  transforms: [sql: SELECT DATE '2024-06-01' + INTERVAL '1.5 days' AS at]
  helps: {write whole numbers with units: [1.5 days, 1 day 12 hours]}
  rows: [{at: "2024-06-02T12:00:00"}]
- code: K0350
  transforms: [keep_if: id = 1 || id = 3]
  input: *tea_and_jam
  helps: {write OR: ["||", OR]}
- code: K0351
  transforms: [keep_if: (id = 1) || (id = 3)]
  input: *tea_and_jam
  helps: {SQL spells it OR: ["||", OR]}
- code: K0351
  transforms: [sql: SELECT upper(id) AS id]
  helps: {convert it with CAST: [(id), (CAST(id AS string))]}
  rows: [{id: "1"}]
- code: K0351
  transforms: [keep_if: name]
  input: *tea_and_null
  helps:
    compare it with something: ["keep_if: name", "keep_if: name = 'tea'"]
    test it with IS NOT NULL: ["keep_if: name", "keep_if: name IS NOT NULL"]
- code: K0351
  transforms: [keep_if: name = 7]
  input: [{value: {id: 1, name: "7"}}, {value: {id: 2, name: "8"}}]
  helps:
    CAST one to the other's type: [name = 7, CAST(name AS int64) = 7]
    a string goes in single quotes: [= 7, = '7']
  rows: [{id: 1, name: "7"}]
- code: K0351
  transforms: [sql: "SELECT coalesce(name, id) AS x"]
  input: *tea_and_null
  helps: {CAST one of them: [id), CAST(id AS string))]}
  rows: [{x: tea}, {x: "2"}]
- code: K0351
  transforms: [sql: SELECT day($timestamp + 1) AS x]
  input: [{timestamp: 1717243200000, value: {id: 1}}]
  helps:
    add an INTERVAL '1 day': {replace: {+ 1: + INTERVAL '1 day'}, rows: [{x: 2}]}
    compute with epoch_millis: {transforms: [sql: SELECT epoch_millis($timestamp) + 1 AS x], rows: [{x: 1717243200001}]}
- code: K0351
  transforms: [keep_if: has('name')]
  input: [{value: {id: 1, name: tea}}, {value: {id: 2}}]
  helps: {write it without quotes: ["'name'", name]}
- code: K0351
  source: {value: json}
  transforms: [sql: "SELECT *, 1 AS one"]
  helps: {list its fields under `fields`: {source: {value: {format: json, fields: {id: int64, name: string}}}}}
  rows: [{id: 1, name: tea, one: 1}]
- code: K0351
  avro: {m: {type: array, items: long}, n: {type: array, items: string}}
  value: {m: [1], n: [x]}
  transforms: [sql: "SELECT coalesce(m, n) AS x"]
  helps: {CAST: ["m, n", "CAST(m AS json), CAST(n AS json)"]}
  rows: [{x: [1]}]
- code: K0352
  transforms: [sql: SELECT uper(name) AS name]
  helps: {'did you mean "upper"': [uper, upper]}
  rows: [{name: TEA}]
- code: K0353
  avro: {items: {type: array, items: {type: record, name: Item, fields: [{name: sku, type: string}, {name: n, type: int}]}}}
  value: {items: [{sku: a, n: 1}, {sku: b, n: 2}]}
  transforms: [sql: SELECT items.sku]
  helps:
    pick one item with [0]: {replace: {items.sku: "items[0].sku"}, rows: [{sku: a}]}
    end a SELECT with WITHSTRUCTURE: {replace: {items.sku: items.sku WITHSTRUCTURE}, rows: [{items: [{sku: a}, {sku: b}]}]}
- code: K0354
  transforms: [keep_if: name <> NULL]
  input: *tea_and_null
  helps: {IS NOT NULL: [<> NULL, IS NOT NULL]}
- code: K0354
  transforms: [drop_if: NULL = name]
  input: *tea_and_null
  helps: {write IS NULL: [NULL = name, name IS NULL]}
- code: K0354
  transforms: [keep_if: "name NOT IN ('jam', NULL)"]
  input: [{value: {id: 1, name: tea}}, {value: {id: 2, name: jam}}, {value: {id: 3, name: null}}]
  helps: {take it out of the list: [", NULL)", ") AND name IS NOT NULL"]}
- code: K0354
  transforms: [sql: SELECT CASE name WHEN NULL THEN 'none' ELSE name END AS name]
  input: *tea_and_null
  helps: {CASE WHEN x IS NULL: [name WHEN NULL, WHEN name IS NULL]}
  rows: [{name: tea}, {name: none}]
- code: K0422
  transforms: [sql: INSERT INTO $headers.target SELECT *]
  input: [{headers: {target: u}, value: {id: 1, name: tea}}]
  helps:
    choose the table with `routes`:
      transforms: null
      routes: [{when: $headers.target = 'u', table: u}, {table: t}]
      rows: [{table: u, id: 1, name: tea}]
    put it in backticks: {replace: {$headers.target: "`$headers.target`"}, rows: [{table: $headers.target, id: 1, name: tea}]}
