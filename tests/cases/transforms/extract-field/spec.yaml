source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  key: {format: avro, schema: key.avsc}
  value: {format: avro, schema: value.avsc}
transforms:
  - extract_field: {field: "ship.`geo`", field_syntax_version: v2}
  - extract_field: id
    part: key
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, mode: upsert, keys_from: key, keys: k, tombstones: delete}
