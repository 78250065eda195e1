# The rest of the record, with headers as the transforms have left them.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: string
  value:
    format: json
    fields:
      id: int32
transforms:
  - drop_headers: {headers: old}
  - insert_header: {header: app.name, value_literal: shop}
  - sql: >
      SELECT $key, $topic, $partition, $offset, $timestamp, $headers.`trace-id`,
      has($headers.`trace-id`) AS traced, has($headers.old) AS old, $headers.app.name AS app,
      $value.id, $key = 'k1' AS first
sink:
  dialect: postgres
  url: ${DATABASE_URL}
