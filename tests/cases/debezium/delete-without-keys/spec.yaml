# A delete has to find its row.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: {format: avro, schema: key.avsc}
  value: {format: avro, schema: value.avsc}
transforms: [debezium]
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
