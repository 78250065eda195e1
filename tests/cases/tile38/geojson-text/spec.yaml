# GeoJSON as text is checked through features and collections.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: string
  value: string
errors: skip
sink:
  dialect: tile38
  url: ${TILE38_URL}
  commands:
    t: zones $key OBJECT $value
