# The delete's region is empty, so it cannot tell which columns to go by.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
transforms:
  - debezium
routes:
  - {when: "region = 'eu'", table: eu, keys: id}
  - {table: rest, keys: region}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, mode: upsert}
