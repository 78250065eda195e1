# A tombstone has no value to take the key from.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
sink:
  dialect: tile38
  url: ${TILE38_URL}
  commands:
    t: event.route event.id POINT event.at.lat event.at.lon
    u: trains event.id HASH u
