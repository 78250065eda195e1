# A row leaves the table of its last route. One that stays is not deleted first.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: int32
  value: {format: avro, schema: value.avsc}
transforms:
  - debezium
routes:
  - {when: "region = 'eu'", table: eu}
  - {when: "region = 'us'", table: us}
  - {drop: true}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, mode: upsert, keys: id, keys_from: key}
