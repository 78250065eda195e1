# A row leaves the table that a router sent it to.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: int32
  value: {format: avro, schema: value.avsc}
transforms:
  - debezium
  - regex_router: {regex: t, replacement: eu}
    when: region = 'eu'
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, mode: upsert, keys: id, keys_from: key}
