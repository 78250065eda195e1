# The same where the spec has to name the primary key.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
transforms:
  - debezium: {primary_key: [tenant, id]}
  - keep_if: tenant = 'a' AND public
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, mode: upsert, keys: id}
