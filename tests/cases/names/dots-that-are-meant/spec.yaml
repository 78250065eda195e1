# A dot stays in a name that is quoted, that comes from a topic, or that starts with no schema's.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [sales.orders]
  value: {format: json, fields: {id: int64, kind: string}}
routes:
  - {when: id = 1, table: '"public.orders"'}
  - {when: id = 2, table: '"sales.""${topic}"""'}
  - {when: id = 3, table: "${topic}"}
  - {when: id = 4, table: shop.orders}
  - {table: '"$topic"'}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
