# Change events without the transform.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: int32
  value: {format: avro, schema: value.avsc}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, mode: insert}
