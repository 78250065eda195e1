# Imported from Confluent's JDBC sink. Stop the connector before this runs.
# Set KAFKA_BROKERS: the worker's bootstrap.servers.
# Set DATABASE_URL: the connector used "postgresql://db/shop".
name: orders
source:
  brokers: ${KAFKA_BROKERS}
  topics: [orders]
  # The connector's own group, so kspec goes on from its offsets.
  group: connect-orders
  key: connect_json
  value: connect_json
transforms:
  # Differs: a value that does not fit is a bad record; Connect wrapped or cut it.
  - cast: {id: int64, total: float64}
  # Differs: a value that does not fit is a bad record; Connect wrapped or cut it.
  - cast: string
    part: key
  # Differs: a tombstone stays one; Connect made a row of it.
  - hoist_field: {field: k}
    part: key
  # Differs: a value that lacks the field is bad. Connect made it null, as `missing: tombstone`
  #   does.
  - extract_field: {field: k, field_syntax_version: v2}
    part: key
  - flatten
  - insert_field:
      topic_field: t
      partition_field: p
      offset_field: o
      timestamp_field: ts
      static_field: origin
      static_value: $${site}
  - mask_field: {fields: [card, pin], replacement: "0"}
  - replace_field: {include: [id, total, at], renames: {at: placed}}
  - value_to_key: {fields: [id]}
  - set_schema_metadata: {schema_name: shop.Order, schema_version: 2}
  # Differs: Connect cut times to milliseconds. To do so too, add `truncate_to: milliseconds`.
  # Differs: text has to fit the format exactly; Java was lenient.
  - timestamp_converter:
      field: placed
      target_type: string
      format: yyyy-MM-dd'T'HH:mm
      unix_precision: microseconds
  - header_from: {fields: "id,id", headers: "a,b", operation: copy}
  - insert_header: {header: c, value_literal: "1"}
  - drop_headers: {headers: [a, b]}
  - regex_router:
      regex: (?<what>.*)s
      replacement: ${what}
  - timestamp_router:
      topic_format: ${topic}_${timestamp}
      timestamp_format: yyyyMM
# Differs: a null stays NULL, where Connect wrote the schema's default.
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  # Assumed: ${topic} has no dot. Connect read schema.table there, and kspec reads one name.
  table: ${topic}
  mode: insert
  tombstones: error
# Of no use to kspec: transforms.mask.replace.null.with.default, transforms.unlisted.type.
