source:
  brokers: ${KAFKA_BROKERS}
  topics: t
  value: string
  properties:
    security.protocol: SASL_SSL
    sasl.mechanism: OAUTHBEARER
    sasl.oauthbearer.token.endpoint.url: http://127.0.0.1/login
    https.ca.location: ca.pem
sink: {dialect: kafka, topic: copy, value: string}
