# The nanoseconds are dropped on request, towards the past.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: protobuf, schema: value.proto, nanos: truncate}
transforms:
  - cast: {at: string}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
errors: {action: skip}
