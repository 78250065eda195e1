# Protobuf has a nullable text in a wrapper, and zeros for what a delete lacks.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: int32
  value: {format: protobuf, schema: value.proto}
transforms:
  - debezium
  - keep_if: n > 0
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, mode: upsert, keys: id}
