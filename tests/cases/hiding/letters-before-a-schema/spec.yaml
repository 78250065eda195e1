# No schema is known yet, but the spec shows what it means to do.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: connect_json
transforms:
  - replace_field: {exclude: ssn}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
errors: {action: dead_letter, table: dead}
