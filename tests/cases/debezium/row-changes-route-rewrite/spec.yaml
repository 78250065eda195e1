# Under `rewrite` it is marked there.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: int32
  value: {format: avro, schema: value.avsc}
transforms:
  - debezium: {deletes: rewrite}
routes:
  - {when: "region = 'eu'", table: eu}
  - {when: "region = 'us'", table: us}
  - {drop: true}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, mode: upsert, keys: id, keys_from: key}
