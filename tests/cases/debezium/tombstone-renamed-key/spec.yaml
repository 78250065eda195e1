# A tombstone goes through the transforms as its delete event would have.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: {format: avro, schema: key.avsc}
  value: {format: avro, schema: value.avsc}
transforms:
  - debezium: {add_fields: op}
  - keep_if: __op <> 'r'
  - replace_field: {renames: {id: doc}}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, mode: upsert, keys: doc}
