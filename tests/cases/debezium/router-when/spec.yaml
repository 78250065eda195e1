# A delete or truncate follows a router by its envelope, and goes both ways by its row.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
transforms:
  - debezium: {add_fields: table, truncates: truncate}
  - regex_router: {regex: t, replacement: b}
    when: __table = 'b'
  - regex_router: {regex: t, replacement: eu}
    when: region = 'eu'
sink: {dialect: postgres, url: "${DATABASE_URL}", mode: upsert, keys: [id]}
