# A schemaless key is the id, or an object that holds it.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: json
  value: json
sink:
  dialect: tile38
  url: ${TILE38_URL}
  commands: {t: "k event.id POINT 1 2"}
