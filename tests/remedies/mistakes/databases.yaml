- code: K0015
  sink: {dialect: sqlite, user: me, password: "${PASSWORD}", schema: shop}
  helps: {a file has no logins: {sink: {user: null, password: null, schema: null}}}
- code: K0401
  source: &twins {value: {format: json, fields: {id: int64, ID: int64}}}
  value: {id: 1, ID: 2}
  sink: {dialect: sqlite}
  helps: &rename {rename the field: {transforms: [replace_field: {renames: {ID: other}}]}}
  rows: &renamed [{id: 1, other: 2}]
- code: K0451
  sink: {dialect: sqlite, columns: {name: TEXT NOT NULL}}
  helps: {on SQLite kspec writes: [TEXT NOT NULL, TEXT]}
- log: would become a number
  sink: {dialect: sqlite, columns: {name: STRING}}
  value: {id: 1, name: "007"}
  helps: {the column's type is TEXT: [STRING, TEXT]}
  rows: [{id: 1, name: "007"}]
- log: would lose digits
  source: {value: {format: json, fields: {n: decimal}}}
  sink: {dialect: sqlite, columns: {n: NUMERIC}}
  value: {n: 0.1234567890123456}
  helps: {the column's type is DECIMAL TEXT: [NUMERIC, DECIMAL TEXT]}
  rows: [{n: 0.1234567890123456}]
- log: would store -0 as 0
  source: {value: {format: json, fields: {n: float64}}}
  sink: {dialect: sqlite}
  value: {n: -0.0}
  helps: {the column's type is ANY: {sink: {columns: {n: ANY}}}}
  rows: [{n: -0.0}]

- code: K0401
  source: *twins
  value: {id: 1, ID: 2}
  sink: {dialect: mysql}
  helps: *rename
  rows: *renamed
- code: K0451
  sink: {dialect: mysql, columns: {name: string}}
  helps: {on MySQL kspec writes: {sink: {columns: {name: varchar(9)}}}}
- code: K0452
  sink: {dialect: mysql, create: true, keys: name, columns: {name: text}}
  helps: &length {a type with a length: {sink: {columns: {name: varchar(9)}}}}
- code: K0407
  sink: {dialect: mysql, create: true, indexing: {distribute: name}, columns: {name: text}}
  helps: *length
- code: K0452
  source: {value: {format: csv, fields: {a: int8, b: int8, c: int8, d: int8, e: int8, f: int8, g: int8, h: int8, i: int8, j: int8, k: int8, l: int8, m: int8, n: int8, o: int8, p: int8, q: int8}}}
  value: 1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1
  sink: {dialect: mysql, create: true, keys: [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q]}
  helps: {name fewer `keys`: {sink: {keys: a}}}
  rows: [{a: 1, b: 1, c: 1, d: 1, e: 1, f: 1, g: 1, h: 1, i: 1, j: 1, k: 1, l: 1, m: 1, n: 1, o: 1, p: 1, q: 1}]
