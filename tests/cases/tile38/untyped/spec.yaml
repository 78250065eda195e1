# An untyped JSON token takes the type that its place needs.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [points, boxes, hashes, notes]
  key: string
  value: json
errors: skip
sink:
  dialect: tile38
  url: ${TILE38_URL}
  commands:
    points: points event.id FIELD n event.n EX event.ttl NX POINT event.lat event.lon event.z
    boxes: boxes $key BOUNDS event.a event.b event.c event.d
    hashes: hashes event.id HASH event.h
    notes: notes event.id XX STRING event.text
