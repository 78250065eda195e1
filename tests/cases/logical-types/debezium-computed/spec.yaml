# What is computed from a duration is a plain number or string, and makes no interval column.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
transforms:
  - sql: >
      SELECT micros AS kept, micros / 1000 AS millis, micros * micros AS square, -micros AS negated,
        CAST(micros AS int64) AS number, COALESCE(micros, 5) AS filled, lower(span) AS small,
        CASE WHEN micros > 0 THEN 'none' ELSE span END AS mixed, span || span AS twice,
        CASE WHEN micros > 0 THEN span END AS chosen, micros AS overruled
      FROM t
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
  columns: {overruled: bigint}
