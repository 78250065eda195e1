# The masked field never comes back, however its name is spelled.
source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  value: {format: json, fields: {id: int64, ssn: string}}
transforms:
  - mask_field: ssn
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, payload: true}
