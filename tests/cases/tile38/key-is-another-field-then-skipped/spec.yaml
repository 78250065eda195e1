# The way out of key-is-another-field, and one of K0433.
source:
  brokers: ${KAFKA_BROKERS}
  topics: t
  key: string
  value: json
sink:
  dialect: tile38
  url: ${TILE38_URL}
  tombstones: skip
  commands:
    t: {set: "event.id event.id POINT event.lat event.lon"}
