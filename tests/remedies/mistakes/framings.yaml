# Records in the framing of another registry, and options that do not go with a framing.
- log: looks like AWS Glue's
  avro: &tea {id: long, name: string}
  input: &glue [{value_hex: 0300123e4567e89b42d3a4564266141740000206746561}]
  helps:
    "set `framing: glue`": {source: &as_glue {value: {format: avro, schema: value.avsc, framing: glue}}}
- log: looks like AWS Glue's
  avro: *tea
  source: {value: {format: avro, schema: value.avsc, framing: none}}
  input: *glue
  helps: {"set `framing: glue`": {source: *as_glue}}
- log: looks like Apicurio's
  avro: *tea
  input: &apicurio [{value_hex: "0000000000000000070206746561"}]
  helps:
    "set `framing: apicurio`":
      source: &as_apicurio {value: {format: avro, schema: value.avsc, framing: apicurio}}
- log: looks like Apicurio's
  files: {value.proto: 'syntax = "proto3"; message Row { int64 id = 1; string name = 2; }'}
  source: {value: {format: protobuf, schema: value.proto}}
  input: [{value_hex: 0000000007050a03526f7708011203746561}]
  helps:
    "set `framing: apicurio`": ["format: protobuf", "format: protobuf\n    framing: apicurio"]
- log: looks like Confluent's
  avro: *tea
  source: *as_glue
  input: [{value_hex: "00000000070206746561"}]
  helps: {"set `framing: confluent`": ["framing: glue", "framing: confluent"]}
- log: no registry gives out schema id 0
  avro: {id: long, name: string, size: long}
  input: [{value_hex: "000000000000008001"}]
  helps: {"set `ids: [0]`": {source: {value: {format: avro, schema: value.avsc, ids: [0]}}}}
  rows: [{id: 0, name: "", size: 64}]
- log: JSON after Glue's id
  files: &json {value.json: {type: object, properties: {id: {type: integer}}}}
  input: [{value_hex: 0300123e4567e89b42d3a4564266141740007b226964223a317d}]
  helps:
    "{format: json_schema, framing: glue}":
      source: {value: {format: json_schema, framing: glue, schema: value.json}}
  rows: [{id: 1}]
- log: JSON after Apicurio's id
  files: *json
  input: [{value_hex: 0000000000000000077b226964223a317d}]
  helps:
    "{format: json_schema, framing: apicurio}":
      source: {value: {format: json_schema, framing: apicurio, schema: value.json}}
  rows: [{id: 1}]

- code: K0011
  avro: *tea
  source: {value: {format: avro, framing: glue}}
  input: *glue
  helps: {a file as `schema`: {source: *as_glue}}
- code: K0015
  avro: *tea
  source: {<<: *as_glue, key: avro}
  input: *glue
  helps:
    "set `framing: glue` in source.key": {source: {key: {format: avro, schema: value.avsc, framing: glue}}}
- code: K0015
  source: {glue: default-registry}
  helps: {remove this: {source: {glue: null}}}
- code: K0015
  avro: *tea
  source: {registry: {url: "${URL:-}", group: shop}}
  input: *apicurio
  helps: {"set `framing: apicurio`": {source: *as_apicurio}}
- code: K0011
  avro: *tea
  source: *as_glue
  sink: {dialect: kafka, topic: out, value: avro}
  input: *glue
  helps: &outputs
    "set `value: json`": {sink: {value: json}}
    "to sink": {sink: {registry: "${SCHEMA_REGISTRY_URL}"}}
  rows: &message [{table: out, key: null, value: {id: 1, name: tea}}]
- code: K0011
  avro: *tea
  source: *as_apicurio
  sink: {dialect: kafka, topic: out, value: avro}
  input: *apicurio
  helps: *outputs
  rows: *message
