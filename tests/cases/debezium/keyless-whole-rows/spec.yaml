# The spec names no key, and says that the source logs whole rows.
source:
  brokers: localhost:1
  topics: [t]
  value: connect_json
transforms: [debezium: {replica_identity: full}]
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
