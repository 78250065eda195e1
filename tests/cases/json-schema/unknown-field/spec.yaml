# A registered schema lists the fields that a spec may name.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: json_schema, schema: value.json}
transforms:
  - cast: {idd: string}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
