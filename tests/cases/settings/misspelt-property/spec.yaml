source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  value: {format: json, fields: {id: int64}}
  properties:
    sasl.usernme: ${KAFKA_USER}
    fetch.everything: "1"
    security.protocol: SASL_SSL
    sasl.mechanism: PLAIN
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
