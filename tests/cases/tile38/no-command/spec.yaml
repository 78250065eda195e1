# Each topic needs a command.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t, buses]
  value: {format: avro, schema: value.avsc}
sink:
  dialect: tile38
  url: ${TILE38_URL}
  commands:
    t: trains event.id POINT event.at.lat event.at.lon
