# Overflow and division by zero refuse the record, unless a condition guards them.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value:
    format: json
    fields:
      a: int64
      b: int64
transforms:
  - sql: >
      SELECT a + b AS sum, b <> 0 AND a / b > 1 AS big, if(a = 7 AND b = 0, NULL, a / b) AS ratio
sink:
  dialect: postgres
  url: ${DATABASE_URL}
errors: {action: skip}
