source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  value: {format: avro, schema: value.avsc}
transforms:
  - mask_field: nmae
  - mask_field: {fields: id, replacement: hidden}
  - remove_whitespace: price
  - timestamp_converter: {field: paid, target_type: date}
  - flatten:
    part: key
  - extract_field: ship.city
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
