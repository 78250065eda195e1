# A count of days is not read as milliseconds.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: json, fields: {id: int64, day: int32}}
errors: skip
transforms:
  - timestamp_converter: {field: day, target_type: date}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
