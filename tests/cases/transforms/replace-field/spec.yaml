source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  value: {format: avro, schema: value.avsc}
transforms:
  - replace_field: {blacklist: price, renames: "id:name, name:id"}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
