source:
  brokers: ${KAFKA_BROKERS}
  topics: t
  value: string
  properties: {security.protocol: SASL_SSL, sasl.mechanism: PLAIN}
sink:
  dialect: kafka
  topic: copy
  value: string
  properties: {sasl.username: writer}
