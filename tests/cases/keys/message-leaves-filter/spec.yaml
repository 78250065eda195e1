# A topic gets the tombstone only where the spec says that its source is compacted.
source:
  brokers: ${KAFKA_BROKERS}
  topics: t
  key: int64
  value: {format: json, fields: {id: int64, public: boolean}}
  compacted: true
transforms: [{keep_if: public}]
sink: {dialect: kafka, topic: out, value: json}
