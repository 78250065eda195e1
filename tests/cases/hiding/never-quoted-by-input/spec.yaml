# Nor does the encoder of --input.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: {format: avro, schema: key.avsc}
  value: {format: avro, schema: value.avsc}
transforms:
  - mask_field: pin
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
errors: {action: skip}
