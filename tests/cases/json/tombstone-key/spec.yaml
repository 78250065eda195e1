# A schemaless key is the column's value, or an object that holds it.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: json
  value: {format: avro, schema: value.avsc}
errors: skip
sink: {dialect: postgres, url: "${DATABASE_URL}", mode: upsert, keys: [a], tombstones: delete}
