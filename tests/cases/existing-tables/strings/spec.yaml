# A string goes into a uuid, JSON, enum, domain or inet column if it is valid there.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value:
    format: json
    fields:
      id: int32
      token: string
      doc: string
      raw: string
      mood: string
      short: string
      address: string
sink:
  dialect: postgres
  url: ${DATABASE_URL}
errors: {action: skip}
