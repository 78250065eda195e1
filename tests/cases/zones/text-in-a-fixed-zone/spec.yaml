# The way out of text-without-an-offset. This zone is three hours west of UTC.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: json, fields: {id: int32, text: string, typed: timestamp, plain: timestamp, clock: string, zulu: string}}
errors: skip
transforms:
  - timestamp_converter: {field: zulu, target_type: timestamp, format: "yyyy-MM-dd'T'HH:mm:ss'Z'"}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  time_zone: Etc/GMT+3
