source: {brokers: "${KAFKA_BROKERS}", topics: t, value: json}
sink:
  dialect: tile38
  url: tile38://127.0.0.1:9851
  tls: {ca: ca.pem}
  commands: {t: fleet event.id POINT event.lat event.lon}
