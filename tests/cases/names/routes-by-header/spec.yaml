# The other way out of insert-into-header.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: json, fields: {id: int64, kind: string}}
routes:
  - {when: $headers.target = 'cats', table: cats}
  - {when: $headers.target = 'dogs', table: dogs}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
