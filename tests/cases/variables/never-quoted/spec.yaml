# The second record fails where no variable is at stake, so its value is shown.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value:
    format: json
    fields: {code: string, count: string}
transforms:
  - sql: SELECT CAST(count AS int32) AS n, CAST(upper('${SALT}') || code AS int32) AS code FROM t
errors: skip
sink: {dialect: postgres, url: "${DATABASE_URL}", table: t, create: true}
