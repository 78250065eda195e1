# A cast refuses to lose anything.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value:
    format: json
    fields:
      id: int32
      i: string
      d: string
      f: string
      t: string
      b: string
      n: decimal
      w: float64
      day: timestamp
transforms:
  - sql: >
      SELECT id, i::int8 AS i, CAST(d AS decimal(10,2)) AS d, CAST(f AS double precision) AS f,
      CAST(t AS timestamp) AS t, CAST(b AS boolean) AS b, CAST(n AS float64) AS n,
      CAST(w AS integer) AS w, CAST(day AS date) AS day
sink:
  dialect: postgres
  url: ${DATABASE_URL}
errors: {action: skip}
