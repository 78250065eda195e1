source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  value: {format: avro, schema: value.avsc}
transforms:
  - mask_field: [id, name, at, amount, token, tags]
  - mask_field: {fields: "card, note", replacement: 9}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
