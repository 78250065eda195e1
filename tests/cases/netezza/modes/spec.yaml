source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: json, fields: {how: string, id: string, line: string, at: timestamp}}
routes:
  - {name: inserted, when: how = 'i', mode: insert}
  - {name: ignored, when: how = 'g', mode: insert_ignore}
  - {name: upserted, when: how = 'u', mode: upsert}
  - {name: updated, mode: update}
sink:
  dialect: netezza
  url: ${ODBC_URL}
  table: ${route}
  keys: [id, line]
  tombstones: skip
  create: true
  delivery: at_least_once
