source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  value: {format: avro, schema: value.avsc}
transforms:
  - set_schema_metadata: {schema.name: shop.Order, schema.version: 2}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
