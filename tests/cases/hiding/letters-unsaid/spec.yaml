# A dead letter would hold both fields.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: json, fields: {id: int64, dob: date, ssn: string}}
transforms:
  - mask_field: [dob, ssn]
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
errors: {action: dead_letter, table: dead}
