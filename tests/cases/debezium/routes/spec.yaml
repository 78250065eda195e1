# A delete that holds only its key goes to each route that may have its row; so does a truncate.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
routes:
  - {when: "__table = 'a' AND region = 'eu'", table: a_eu}
  - {when: "__table = 'a'", table: a_rest, extract: {id: id, body: body}}
  - {when: "__table = 'b'", table: b}
  - {drop: true}
transforms:
  - debezium: {add_fields: table, truncates: truncate}
sink: {dialect: postgres, url: "${DATABASE_URL}", mode: upsert, keys: [id]}
