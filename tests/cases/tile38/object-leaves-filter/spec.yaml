# An object that no longer passes is deleted.
source:
  brokers: ${KAFKA_BROKERS}
  topics: t
  compacted: true
  key: int64
  value: {format: json, fields: {id: int64, public: boolean}}
transforms: [{keep_if: public}]
sink:
  dialect: tile38
  url: ${TILE38_URL}
  commands:
    t: {set: fleet event.id POINT 1 2}
