# The server would quote the value that it cannot read, and the row that breaks a constraint.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: json, fields: {id: int32, net: string}}
transforms:
  - sql: SELECT id, '${SITE}' AS site, CASE WHEN id = 1 THEN '${SITE}' ELSE net END AS net FROM t
sink: {dialect: postgres, url: "${DATABASE_URL}", table: t}
errors: skip
