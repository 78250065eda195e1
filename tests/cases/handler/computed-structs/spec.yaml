# A member is optional exactly when it may be null, in an array's item and after a `when`.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
transforms:
  - sql: SELECT id, 'z' AS a, items[0] AS first FROM t
  - sql: SELECT id, NULLIF(a, 'z') AS a, first FROM t
    when: id = 1
  - sql: SELECT id, 'y' AS a, first FROM t
    when: id = 2
sink: {dialect: c, handler: handler.c}
