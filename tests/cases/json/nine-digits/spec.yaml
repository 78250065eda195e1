# Digits past the microsecond are cut on request, are whole as text, and are otherwise bad.
source:
  brokers: localhost:1
  topics: [t]
  value: {format: json, fields: {id: int32, cut: timestamp, whole: timestamp, plain: timestamp}}
transforms:
  - timestamp_converter: {field: cut, target_type: timestamp, truncate_to: milliseconds}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
  columns: {whole: text}
errors: skip
