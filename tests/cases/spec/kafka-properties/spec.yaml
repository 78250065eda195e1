source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  value: string
  properties:
    group.id: mine
    enable.auto.commit: true
    sasl.jaas.config: ${JAAS}
    security.protocol: SASL_SSL
sink: {dialect: postgres, url: "${DATABASE_URL}"}
