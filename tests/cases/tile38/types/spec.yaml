# Fields are checked against the schema, and literals at once.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
sink:
  dialect: tile38
  url: ${TILE38_URL}
  commands:
    t: trains event.idd FIELD lat event.speed EX 0 POINT event.route event.at.lon
