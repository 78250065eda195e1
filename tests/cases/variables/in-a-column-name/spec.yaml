# A route's expressions take variables, and its columns' names do not.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value:
    format: json
    fields: {id: int32}
routes:
  - when: id > '${LEAST}'
    extract: {"${COLUMN}": id}
sink: {dialect: postgres, url: "${DATABASE_URL}", table: t, create: true}
