# The second record would replace the first.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: json, fields: {id: int64, ssn: string}}
transforms:
  - mask_field: ssn
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, mode: upsert, keys: ssn}
