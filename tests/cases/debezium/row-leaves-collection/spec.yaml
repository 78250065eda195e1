# So does Tile38, where a row's id is one of its fields.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: int32
  value: {format: avro, schema: value.avsc}
transforms:
  - debezium
  - keep_if: lat > 0
sink:
  dialect: tile38
  url: tile38://localhost:9851
  commands: {t: SET fleet event.id POINT event.lat event.lon}
