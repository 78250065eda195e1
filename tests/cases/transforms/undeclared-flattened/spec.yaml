# `include` drops the others at the top, and keeps all of `customer`.
source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  value: {format: json, fields: {customer.id: int64}}
transforms:
  - replace_field: {include: [customer]}
  - flatten
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, payload: true}
