# A command names the key's field.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: {format: avro, schema: key.avsc}
  value: {format: json, fields: {id: int64, ssn: string}}
transforms:
  - mask_field: ssn
sink:
  dialect: tile38
  url: ${TILE38_URL}
  commands: {t: {set: "people $key.ssn STRING event.ssn"}}
