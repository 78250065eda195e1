# A path reaches into a struct, whose other members stay.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: json, fields: {id: int64, customer.name: string, customer.ssn: string}}
transforms:
  - mask_field: customer.ssn
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, payload: true}
