# A local time that the clocks skip or repeat is no instant, but a column without a zone takes it as
# it is. Either instant of a repeated hour has its local time, unless rows are compared by it.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: json, fields: {id: int32, zoned: timestamp, plain: timestamp, version: timestamp}}
errors: skip
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  time_zone: Europe/Oslo
  mode: upsert
  keys: id
  newer_by: version
  tombstones: skip
