# The fault is not the records', so none is skipped for it.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value:
    format: json
    fields: {id: int32}
transforms:
  - keep_if: id > '${LEAST}'
errors: skip
sink: {dialect: postgres, url: "${DATABASE_URL}", table: t, create: true}
