# Slips in the file itself.
- code: K0001
  text: "transforms:\n\t- cast: {id: string}\n"
  helps: {indent with spaces: ["\t", "  "]}
  rows: &text_id [{id: "1", name: tea}]
- code: K0001
  text: "transforms:\n  - keep_if: 'tea' = name\n"
  input: &tea_and_jam [{value: {id: 1, name: tea}}, {value: {id: 2, name: jam}}]
  helps: {in quotes of the other kind: ["'tea' = name", "\"'tea' = name\""]}
- code: K0001
  text: "transforms:\n  - keep_if: `name` = 'tea'\n"
  input: *tea_and_jam
  helps: {put the value in quotes: ["`name` = 'tea'", "\"`name` = 'tea'\""]}
- code: K0001
  text: "transforms:\n  - keep_if: name <> 'a: b'\n"
  input: [{value: {id: 1, name: tea}}, {value: {id: 2, name: "a: b"}}]
  helps: {put the whole value in quotes: ["name <> 'a: b'", "\"name <> 'a: b'\""]}
- code: K0001
  text: "transforms:\n  - regex_router: {regex: \"(\\w)\", replacement: x$1}\n"
  helps: {use single quotes: ['"(\w)"', "'(\\w)'"]}
  rows: [{table: xt, id: 1, name: tea}]
- code: K0001
  text: "transforms:\n  - cast: {id: string\n"
  helps: {'close the "{"': ["id: string", "id: string}"]}
  rows: *text_id
- code: K0001
  text: "transforms:\n  - cast: {id: 'string}\n"
  helps: {add the closing quote: ["'string", "'string'"]}
  rows: *text_id
- code: K0001
  text: "  table:\u00a0t\n  create: true\n"
  helps: {replace each with an ordinary space: ["\u00a0", " "]}
- code: K0001
  text: "  table: !t\n"
  helps: {put the whole value in quotes: ["!t", "'!t'"]}
  rows: [{table: "!t", id: 1, name: tea}]
- code: K0003
  text: "routes: [{table: ${topic}_log}]\n"
  helps: {'write "${topic}_log"': ["${topic}_log", '"${topic}_log"']}
  rows: [{table: t_log, id: 1, name: tea}]
- code: K0003
  text: "transforms: [{cast: {id: decimal(10,2)}}]\n"
  helps: {'write "decimal(10,2)"': ["decimal(10,2)", '"decimal(10,2)"']}
- code: K0001
  text: "transforms: [{regex_router: {regex: [a-z]\\d?, replacement: u}}]\n"
  helps: {quotes: ['[a-z]\d?', "'[a-z]\\d?'"]}
  rows: [{table: u, id: 1, name: tea}]
- code: K0003
  text: "transforms: [{regex_router: {regex: t\\d{0}, replacement: u}}]\n"
  helps: {"write 't\\d{0}'": ['t\d{0}', "'t\\d{0}'"]}
  rows: [{table: u, id: 1, name: tea}]
- code: K0003
  text: "transforms: [{replace_field: {include: id, name}}]\n"
  helps:
    'write "id, name"': ["id, name", '"id, name"']
    put a list in []: ["id, name", "[id, name]"]
- code: K0004
  text: "  table: t\n  table: u\n"
  helps: {keep one of the two: ["  table: u\n", ""]}
- code: K0004
  routes: [{name: a, when: id > 1}, {name: a}]
  sink: {table: "${route}"}
  helps: {rename one of the two: {routes: [{name: a, when: id > 1}, {name: t}]}}
- code: K0005
  text: "  table: *t\n"
  helps:
    'quote a value that starts with "*"': {replace: {"*t": "'*t'"}, rows: [{table: "*t", id: 1, name: tea}]}
    put the anchor first: ["topics: t", "topics: &t t"]
- code: K0007
  text: "---\nsource: {}\n"
  helps: {give each spec a file of its own: ["---\nsource: {}\n", ""]}
