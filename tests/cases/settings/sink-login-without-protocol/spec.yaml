# A sink with brokers of its own takes nothing from the source's properties.
source:
  brokers: ${KAFKA_BROKERS}
  topics: t
  value: string
  properties: {security.protocol: SSL}
sink:
  dialect: kafka
  topic: copy
  value: string
  brokers: ${OTHER_BROKERS}
  delivery: at_least_once
  properties: {ssl.ca.location: ca.pem}
