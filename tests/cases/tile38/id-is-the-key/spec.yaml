# The other way out of K0433.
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
    t: {set: "fleet $key POINT event.lat event.lon"}
