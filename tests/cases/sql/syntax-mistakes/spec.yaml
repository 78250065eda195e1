# Each error points inside the expression.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value:
    format: json
    fields:
      a: int32
transforms:
  - keep_if: a == 1
  - keep_if: a > 1 AND
  - keep_if: "a = 'open"
  - keep_if: (a + 1 > 2
  - keep_if: 1 < a < 3
  - keep_if: lenght(a) > 1
  - keep_if: left(a) = 'x'
  - keep_if: $topik = 't'
  - keep_if: end > 1
  - keep_if: CAST(a AS intt) > 1
  - keep_if: a > DATE '2021-02-29'
  - keep_if: a > now() - INTERVAL '1 fortnight'
  - keep_if: {a: 1}
  - sql: SELECT a + 1 FROM t
  - sql: SELECT count(a) AS n FROM t
  - sql: SELECT a FROM t GROUP BY a
  - flatten:
    when: a NOT NULL
sink:
  dialect: postgres
  url: ${DATABASE_URL}
