source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  value: {format: json, fields: {id: int64}}
  properties:
    security.protocol: SASL_TLS
    session.timeout.ms: "0"
    fetch.max.bytes: ${FETCH_BYTES}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
