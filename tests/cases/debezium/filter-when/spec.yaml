# A filter whose `when` reads the row does not stop a delete.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: int32
  value: {format: avro, schema: value.avsc}
transforms:
  - debezium
  - drop_if: id > 0
    when: region <> 'eu'
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, mode: upsert, keys: id}
