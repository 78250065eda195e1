# Checks reach through domains, arrays of a composite type, nested ones and ranges.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: json, fields: {id: int32, o: string, list: array<string>, span: string, plain: string}}
errors: skip
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  time_zone: Europe/Oslo
