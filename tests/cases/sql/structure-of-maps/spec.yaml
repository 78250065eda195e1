# A path reaches each struct of a map, or picks from a map of scalars. A null struct stays null.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
transforms:
  - sql: SELECT id * 10 AS tens, shops.city AS town, tags.a, owner.name FROM t WHERE id > 0 WITHSTRUCTURE
sink:
  dialect: postgres
  url: ${DATABASE_URL}
