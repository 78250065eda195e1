# The fault is not the records', so none is skipped for it.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value:
    format: json
    fields: {name: string}
transforms:
  - keep_if: matches(name, '${NAMES}')
errors: skip
sink: {dialect: postgres, url: "${DATABASE_URL}", table: t, create: true}
