# With whole old rows, a delete takes the route that its row took.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
transforms:
  - debezium: {replica_identity: full}
routes:
  - {when: "region = 'eu'", table: eu, keys: id}
  - {table: rest, keys: region}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, mode: upsert}
