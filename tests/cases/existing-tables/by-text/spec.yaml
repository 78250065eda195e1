# PostgreSQL parses these types itself, and would change the values of all but the first records.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value:
    format: json
    fields:
      id: int32
      clock: string
      short_clock: string
      cash: string
      label: string
      grade: string
      flags: string
      few_flags: string
      object: int64
      tx: string
      waits: array<string>
      dates: string
      local: string
      zoned: string
sink:
  dialect: postgres
  url: ${DATABASE_URL}
errors: {action: skip}
