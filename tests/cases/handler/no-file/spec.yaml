# The handler has to be there.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: string
sink:
  dialect: c
  handler: handler.c
