# With its nanoseconds, a timestamp reaches only from 1677 to 2262.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: protobuf, schema: value.proto, nanos: keep}
transforms:
  - cast: {at: string}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
errors: {action: skip}
