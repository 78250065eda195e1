# datetimeoffset(7), datetime2(7) and time(7) are cut on request, and whole as text.
source:
  brokers: localhost:1
  topics: [t]
  value: connect_json
transforms:
  - debezium
  - timestamp_converter: {field: cut, target_type: timestamp, truncate_to: microseconds}
  - timestamp_converter: {field: dt2, target_type: timestamp, truncate_to: microseconds}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
  keys: id
  columns: {whole: text, clock: text}
