# A zone is a name in the IANA database, never a path.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: json, fields: {id: int32}}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  time_zone: localtime
