# The way out of epoch-days-become-1970. No zone moves a day.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: json, fields: {id: int64, day: int32}}
transforms:
  - timestamp_converter: {field: day, target_type: date, unix_precision: days}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  time_zone: America/New_York
