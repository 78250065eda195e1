source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  value: {format: avro, schema: value.avsc}
transforms:
  - mask_field: name
    when: price > 50
  - regex_router: {regex: .*, replacement: cheap}
    when: price < 50
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
