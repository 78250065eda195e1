# Without `fields`, the members that the spec reads are the known ones.
source:
  brokers: ${KAFKA_BROKERS}
  topics: t
  key: int64
  value: json
routes:
  - {when: "type = 'ping'", table: pings, mode: insert, extract: {note: note}}
  - {extract: {name: name}}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
  mode: upsert
  keys: id
  keys_from: key
errors: skip
