# A local time is no instant until the spec names its zone.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
sink:
  dialect: oracle
  url: ${DATABASE_URL}
  create: true
  columns: {local: TIMESTAMP WITH LOCAL TIME ZONE}
