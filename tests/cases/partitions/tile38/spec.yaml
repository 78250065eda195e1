# An object keeps its latest position.
source:
  brokers: ${KAFKA_BROKERS}
  topics: t
  key: string
  value: json
sink:
  dialect: tile38
  url: ${TILE38_URL}
  commands:
    t: {set: "fleet event.id POINT event.lat event.lon"}
