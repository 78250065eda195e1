# A path goes through an array, and through a map of structs, to every item.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
transforms:
  - mask_field: {fields: cards.number, replacement: x}
  - replace_field: {exclude: [kin.ssn, home.geo.lat]}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
