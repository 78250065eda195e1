# Schemaless JSON is routed by what it holds, and its payload passes through as it is.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t, other]
  value: json
routes:
  - {name: noise, topic: other, drop: true}
  - {name: flagged, when: has(a.flag), extract: {kind: "'flag'", id: a.id}}
  - {name: paid, when: "type = 'PAID' AND b.n > 1", extract: {kind: type, id: b.id}, table: paid, mode: upsert, keys: [id]}
transforms:
  - cast: {id: int64}
errors: skip
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  payload: true
  coordinates: true
  tombstones: skip
