# Such a topic's records are set, and its tombstones are bad. Another topic's are not.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t, u]
  key: string
  value: json
sink:
  dialect: tile38
  url: ${TILE38_URL}
  commands:
    t: {set: "fleet event.id POINT event.lat event.lon"}
    u: {set: "fleet event.id POINT event.lat event.lon"}
errors: skip
