# The placeholder is not a key.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
transforms: [debezium]
errors: skip
sink: {dialect: postgres, url: "${DATABASE_URL}", mode: upsert, keys: [body]}
