# The key's field of the same name is the same field.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: {format: avro, schema: key.avsc}
  value: {format: json, fields: {id: int64, ssn: string}}
transforms:
  - mask_field: ssn
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, mode: upsert, keys_from: key, tombstones: delete}
