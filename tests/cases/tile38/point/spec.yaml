# Each word is one argument, and what Tile38 would take in silence is a bad record.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: string
  value: {format: avro, schema: value.avsc}
errors: skip
sink:
  dialect: tile38
  url: ${TILE38_URL}
  commands:
    t: {set: "set trains event.id field route event.route FIELD speed event.speed point event.at.lat, event.at.lon", expire: 1500ms}
