# These need no database to be refused.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: json, fields: {id: int64, kind: string}}
routes:
  - {when: id = 1, table: public.orders}
  - {when: id = 2, table: '"public"."orders"'}
  - {when: id = 3, table: "public.${topic}"}
  - {table: $topic}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
