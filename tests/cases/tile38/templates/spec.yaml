# Each malformed template is reported at its word.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
sink:
  dialect: tile38
  url: ${TILE38_URL}
  commands:
    t: trains event.id POINT event.at.lat
    b: trains event.id BOUNDS 1 2 3 4 5
    c: trains event.id FIELD route event.route
    d: trains event.id NX XX HASH u
    e: {set: trains event.id EX 5 HASH u, expire: 5s}
    f: trains event.id PIONT 1 2
    g: trains
