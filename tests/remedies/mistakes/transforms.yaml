- code: K0011
  transforms: [cast]
  helps: {"`cast: {id: int64}` for a field": {transforms: [cast: {id: string}]}}
  rows: &text_id [{id: "1", name: tea}]
- code: K0011
  transforms: [insert_field: {static_field: origin}]
  helps: {"{static_field: origin, static_value: kafka}": {transforms: [insert_field: {static_field: origin, static_value: kafka}]}}
  rows: [{id: 1, name: tea, origin: kafka}]
- code: K0015
  transforms: [header_from: {fields: [id, name], headers: [a], operation: copy}, sql: "SELECT $headers.a, $headers.b"]
  helps: {name one header for each field: ["    - a\n", "    - a\n    - b\n"]}
  rows: [{a: "1", b: tea}]
- code: K0016
  transforms: [replace_field: {include: [id], renames: {name: title}}]
  helps:
    add "name" to include: {transforms: [replace_field: {include: [id, name], renames: {name: title}}]}
    remove it from renames: {transforms: [replace_field: {include: [id]}], rows: [{id: 1}]}
  rows: [{id: 1, title: tea}]
- code: K0016
  warns: true
  transforms: [replace_field: {exclude: [name], renames: {name: title}}]
  helps: {remove "name" from exclude: {transforms: [replace_field: {renames: {name: title}}]}}
  rows: [{id: 1, title: tea}]
- code: K0016
  transforms: [replace_field: {exclude: [id], replace.null.with.default: true}]
  value: {id: 1, name: null}
  helps: {use COALESCE in an sql transform: {transforms: [sql: "SELECT COALESCE(name, 'tea') AS name"]}}
  rows: [{name: tea}]
- code: K0021
  transforms: [timestamp_router: {topic_format: "${PREFIX}${topic}-${timestamp}"}]
  env: {PREFIX: eu_}
  input: [{timestamp: 1717243200000, value: {id: 1, name: tea}}]
  helps: {"as in ${PREFIX}${topic}": {transforms: [timestamp_router], sink: {table: "${PREFIX}${topic}"}}}
  rows: [{table: eu_t-20240601, id: 1, name: tea}]
- code: K0200
  avro: {id: long, name: string}
  transforms: [cast: {nmae: string, id: string}]
  helps: {'did you mean "name"': [nmae, name]}
  rows: *text_id
- code: K0200
  source: &nested {value: {format: json, fields: {a.b: int64}}}
  value: {a: {b: 1}}
  transforms: [cast: {a.b: string}]
  helps: {put `- flatten` before it: {transforms: [flatten, cast: {a.b: string}]}}
  rows: [{a.b: "1"}]
- code: K0200
  avro: {a: {type: record, name: A, fields: [{name: b, type: {type: record, name: B, fields: [{name: c, type: long}]}}]}}
  value: {a: {b: {c: 1}}}
  transforms: [extract_field: a.b]
  helps: {"add `field_syntax_version: v2`": {transforms: [extract_field: {field: a.b, field_syntax_version: v2}]}}
  rows: [{c: 1}]
- code: K0201
  source: {value: string}
  value: tea
  transforms: [insert_field: {topic_field: topic}]
  helps: {hoist_field makes a field of it: {transforms: [hoist_field: name, insert_field: {topic_field: topic}]}}
  rows: [{name: tea, topic: t}]
- code: K0204
  warns: true
  transforms: [flatten]
  helps: {remove it: {transforms: null}}
- code: K0204
  source: {topics: shop.t}
  transforms: [regex_router: {regex: 'shop\.', replacement: $0}]
  helps: {has to match a topic's whole name: {transforms: [regex_router: {regex: 'shop\.(.*)', replacement: $1}]}}
- code: K0204
  transforms: [{mask_field: name, when: "$topic = 'u'"}]
  helps:
    correct its `when`: {replace: {"'u'": "'t'"}, rows: [{id: 1, name: ""}]}
    remove the transform: {transforms: null}
- code: K0204
  transforms: [{drop_if: id > 1, when: "$topic = 'u'"}]
  input: [{value: {id: 1, name: tea}}, {value: {id: 2, name: jam}}]
  helps: {correct its `when`: ["'u'", "'t'"]}
- code: K0050
  transforms: [keep_if: "$topic = 'u'"]
  helps: {correct the condition: ["'u'", "'t'"]}
- code: K0205
  transforms:
    - {insert_field: {topic_field: a}, when: id = 1}
    - {insert_field: {topic_field: b}, when: id = 2}
    - {insert_field: {topic_field: c}, when: id = 3}
    - {insert_field: {topic_field: d}, when: id = 4}
    - {insert_field: {topic_field: e}, when: id = 5}
    - {insert_field: {topic_field: f}, when: id = 6}
    - {insert_field: {topic_field: g}, when: id = 7}
  helps:
    compute the column with CASE:
      transforms: [sql: "SELECT *, CASE id WHEN 1 THEN $topic END AS a, CASE id WHEN 2 THEN $topic END AS b"]
  rows: [{id: 1, name: tea, a: t, b: null}]
- code: K0300
  transforms: [Cats: {id: string}]
  helps: {'did you mean "cast"': [Cats, cast]}
  rows: *text_id
- code: K0300
  transforms: [filter: id = 1]
  input: [{value: {id: 1, name: tea}}, {value: {id: 2, name: jam}}]
  helps:
    "`keep_if: <condition>`": [filter, keep_if]
    "`drop_if: <condition>`": ["filter: id = 1", "drop_if: id = 2"]
- code: K0320
  transforms: [{cast: {id: string}, mask_field: name}]
  helps: {"write `- mask_field`": ["  mask_field", "- mask_field"]}
  rows: [{id: "1", name: ""}]
- code: K0320
  transforms: [{replace_field: null, exclude: name}]
  helps: {'indent options further than "replace_field"': [" null\n  exclude", "\n    exclude"]}
  rows: [{id: 1}]
- code: K0320
  transforms: [mask_field: {fields: name, when: (id = 2) IS TRUE}]
  helps: {put it on a line of its own: ["    when", "  when"]}
- code: K0320
  transforms: [cast: {id: string}, when: id = 1]
  helps: {'when and part follow, without a "-"': {replace: {"- when": "  when"}, sink: {columns: {id: text}}}}
  rows: *text_id
- code: K0320
  transforms: [{regex_router: {regex: t, replacement: u}, part: key}]
  helps: {remove it: ["  part: key\n", ""]}
  rows: [{table: u, id: 1, name: tea}]
- code: K0321
  transforms: [remove_whitespace]
  value: {id: 1, name: t e a}
  helps: {name a string as `field`: {transforms: [remove_whitespace: {field: name}]}}
- code: K0321
  transforms: [timestamp_converter: {target_type: date, unix_precision: days}]
  helps: {name one of its fields as `field`: ["target_type", "field: id\n    target_type"]}
  rows: [{id: "1970-01-02", name: tea}]
- code: K0322
  source: {value: json}
  transforms: [insert_field: {topic_field: topic}]
  helps: {"`value: {format: json, fields: {id: int64}}`": {source: {value: {format: json, fields: {id: int64}}}}}
  rows: [{id: 1, topic: t}]
- code: K0323
  transforms: [insert_field: {topic_field: name}]
  helps:
    choose another name: {transforms: [insert_field: {topic_field: topic}], rows: [{id: 1, name: tea, topic: t}]}
    rename or: {transforms: [replace_field: {renames: {name: was}}, insert_field: {topic_field: name}], rows: [{id: 1, was: tea, name: t}]}
    exclude one: {transforms: [replace_field: {exclude: name}, insert_field: {topic_field: name}], rows: [{id: 1, name: t}]}
- code: K0325
  value: &new_years_eve {id: 1, name: "2024-12-31 13:05:09"}
  transforms: [timestamp_converter: {field: name, target_type: timestamp, format: "%Y-%m-%d %H:%M:%S"}]
  helps: {such as yyyy-MM-dd HH:mm:ss: ["%Y-%m-%d %H:%M:%S", "yyyy-MM-dd HH:mm:ss"]}
  rows: &parsed [{id: 1, name: "2024-12-31T13:05:09"}]
- code: K0325
  value: {id: 1, name: "2024-12-31T13:05:09"}
  transforms: [timestamp_converter: {field: name, target_type: timestamp, format: "yyyy-MM-ddTHH:mm:ss"}]
  helps: {put plain letters in single quotes: [ddTHH, "dd'T'HH"]}
  rows: *parsed
- code: K0325
  value: *new_years_eve
  transforms: [timestamp_converter: {field: name, target_type: timestamp, format: "YYYY-MM-dd HH:mm:ss"}]
  helps: {write yyyy: [YYYY, yyyy]}
  rows: *parsed
- code: K0325
  value: *new_years_eve
  transforms: [timestamp_converter: {field: name, target_type: timestamp, format: "yyyy-MM-DD HH:mm:ss"}]
  helps: {write dd for the day of the month: [DD, dd]}
  rows: *parsed
- code: K0325
  value: *new_years_eve
  transforms: [timestamp_converter: {field: name, target_type: timestamp, format: "yyyy-mm-dd HH:mm:ss"}]
  helps: {MM: [-mm-, -MM-]}
  rows: *parsed
- code: K0325
  value: *new_years_eve
  transforms: [timestamp_converter: {field: name, target_type: timestamp, format: "yyyy-MM-dd hh:mm:ss"}]
  helps: {write HH for hours from 0 to 23: [hh, HH]}
  rows: *parsed
- code: K0325
  value: *new_years_eve
  transforms: [timestamp_converter: {field: name, target_type: timestamp, format: "yyyy-MM-dd HH:mm:SS"}]
  helps: {write ss for the second: [":SS", ":ss"]}
  rows: *parsed
- code: K0326
  transforms: [regex_router: {regex: "[a-z&&[^aeiou]]", replacement: u}]
  helps: {"(?![aeiou])[a-z]": ["[a-z&&[^aeiou]]", "(?![aeiou])[a-z]"]}
  rows: &in_u [{table: u, id: 1, name: tea}]
- code: K0326
  transforms: [regex_router: {regex: "*", replacement: u}]
  helps: {'".*" matches any text': ["*", ".*"]}
  rows: *in_u
- code: K0326
  transforms: [regex_router: {regex: t, replacement: $1_log}]
  helps:
    $1 is the regex's first (group): {replace: {"regex: t": "regex: (t)"}, rows: [{table: t_log, id: 1, name: tea}]}
    \$ a plain $: {replace: {$1: \$1}, rows: [{table: $1_log, id: 1, name: tea}]}

- log: the record does not have it
  source: {value: {format: json, fields: {row.id: int64}}}
  transforms: [extract_field: row]
  input: [{value: {beat: 1}}, {value: {row: {id: 1}}}]
  helps: {"put `keep_if: has(row)` before": {transforms: [keep_if: has(row), extract_field: row]}}
  rows: [{id: 1}]
- log: the record does not have it
  source: {value: {format: json, fields: {new-row.id: int64}}}
  transforms: [extract_field: new-row]
  input: [{value: {beat: 1}}, {value: {new-row: {id: 1}}}]
  helps: {"put `keep_if: has(`new-row`)` before": {transforms: [keep_if: has(`new-row`), extract_field: new-row]}}
  rows: [{id: 1}]
- log: the record does not have it
  source: {value: {format: json, fields: {a.row.id: int64}}}
  transforms: [extract_field: &deep {field: a.row, field_syntax_version: v2}]
  input: [{value: {a: {beat: 1}}}, {value: {a: {row: {id: 1}}}}]
  helps: {"put `keep_if: has(a.row)` before": {transforms: [keep_if: has(a.row), extract_field: *deep]}}
  rows: [{id: 1}]
- log: milliseconds would be
  value: {id: 1717243200}
  transforms: [timestamp_converter: {field: id, target_type: timestamp}, sql: SELECT year(id) AS year]
  helps: {"unix_precision: days, seconds": ["field: id", "field: id\n    unix_precision: seconds"]}
  rows: [{year: 2024}]
