# Without a unit, what lands early in 1970 or past 9999 is probably not milliseconds. A stated unit
# is believed. These rows are relayed.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
errors: skip
transforms:
  - timestamp_converter: {field: unstated, target_type: timestamp}
  - timestamp_converter: {field: stated, target_type: timestamp, unix_precision: milliseconds}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
