# The column `doc` is the whole document.
source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  value: {format: json, fields: {id: int64}}
transforms:
  - mask_field: id
  - hoist_field: {field: doc}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
