# A column with fewer digits refuses what it would round. The zone of the session does not matter.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value:
    format: json
    fields:
      id: int32
      at: timestamp
      zoned: string
      clock: time
      day: date
      midnight: date
sink:
  dialect: postgres
  url: ${DATABASE_URL}
errors: {action: skip}
