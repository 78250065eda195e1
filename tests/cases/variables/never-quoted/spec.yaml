# The second record fails where no variable is at stake, so its value is shown.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value:
    format: json
    fields: {code: string, count: string}
transforms:
  - drop_if: CAST(count AS int32) < 0 OR CAST(upper('${SALT}') || code AS int32) < 0
errors: skip
sink: {dialect: postgres, url: "${DATABASE_URL}", table: t, create: true}
