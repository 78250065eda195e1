# A delete writes only the key, which does not make the other fields secrets.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: {format: avro, schema: key.avsc}
  value: {format: avro, schema: value.avsc}
transforms:
  - debezium
  - sql: SELECT *, md5(email) AS hash, left(tenant, 1) AS shard
  - {replace_field: {exclude: tenant}, part: key}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, mode: upsert, keys_from: key}
errors: {action: dead_letter, table: kspec_dead}
