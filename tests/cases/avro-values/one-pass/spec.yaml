# Runs of relayed fields, between a decimal, a field that is dropped and a column that is added.
# The fifth record has bad text and is cut short too; as without a relay, the second is reported.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
transforms:
  - flatten
  - replace_field: {exclude: [note]}
  - insert_field: {offset_field: position}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
errors: {action: skip}
