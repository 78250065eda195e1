# Key columns are the members of a schemaless key.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: json
  value: {format: avro, schema: value.avsc}
sink: {dialect: postgres, url: "${DATABASE_URL}", mode: upsert, keys_from: key, keys: [a, b], columns: {a: text, b: integer}, tombstones: delete}
