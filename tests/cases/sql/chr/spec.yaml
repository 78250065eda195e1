# Unlike PostgreSQL's, it gives a NUL, which can then be taken out of a string.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value:
    format: json
    fields: {code: int64, text: string}
transforms:
  - sql: SELECT chr(code) AS letter, replace(text, chr(0), '') AS text FROM t
errors: skip
sink: {dialect: postgres, url: "${DATABASE_URL}", table: t, create: true}
