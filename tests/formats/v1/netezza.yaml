name: orders
source:
  brokers: ${KAFKA_BROKERS}
  topics: ${TOPIC}
  group: ${GROUP:-kspec-orders}
  key: string
  value: {format: json, fields: {id: int64, note: string}}
transforms:
  - sql: >
      SELECT id, length(note) AS size, $key AS sender, $timestamp AS sent,
        $headers.trace AS trace, $partition AS part, $offset AS place
      FROM orders
sink: {dialect: netezza, url: "${ODBC_URL}", table: orders, create: true}
errors: {action: dead_letter, table: orders_rejected}
