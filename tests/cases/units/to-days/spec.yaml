# Days count down before 1970.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: json, fields: {at: timestamp}}
transforms:
  - timestamp_converter: {field: at, target_type: unix, unix_precision: days}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
