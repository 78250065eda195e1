# A tombstone has another offset than the record that it follows.
source:
  brokers: ${KAFKA_BROKERS}
  topics: t
  key: string
  value: json
sink:
  dialect: tile38
  url: ${TILE38_URL}
  tombstones: delete
  commands:
    t: {set: "fleet $offset POINT event.lat event.lon"}
