# A struct becomes GeoJSON, and its positions are checked. A struct key gives its field of that name.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: {format: avro, schema: key.avsc}
  value: {format: avro, schema: value.avsc}
errors: skip
sink:
  dialect: tile38
  url: ${TILE38_URL}
  commands:
    t: zones event.id OBJECT event.shape
