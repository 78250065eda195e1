# A placeholder of any bytes: in both kinds of base64, in hexadecimal, and as Java reads them.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: int32
  value: {format: avro, schema: value.avsc}
transforms:
  - debezium: {placeholder: "hex:FB00ff"}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, mode: upsert, keys: id, keys_from: key}
