# What is wrong with a constant argument is found before any record.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value:
    format: json
    fields: {text: string}
transforms:
  - sql: >-
      SELECT regexp_replace(text, '(', '') AS a, regexp_replace(text, 'a', '', 'x') AS b,
      regexp_replace(text, 'a', '', text) AS c, chr(-1) AS d FROM t
sink: {dialect: postgres, url: "${DATABASE_URL}", table: t, create: true}
