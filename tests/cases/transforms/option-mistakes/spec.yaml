source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  value: string
transforms:
  - cast
  - cast: {id: long64}
  - mask_field: {field: name}
  - replace_field: {}
  - replace_field: {include: a, renames: {b: c}, replace.null.with.default: true}
  - insert_field: {static_field: origin}
  - header_from: {fields: [a, b], headers: [a], operation: copy}
  - timestamp_converter: {target_type: date, target.type: time}
  - hoist_field: ${FIELD}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
