# What sink.columns gives has to be a type, and one that holds the field.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value:
    format: json
    fields:
      a: string
      b: int32
      c: string
      d: timestamp
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
  columns:
    a: text not null
    b: serial
    c: varchar(0)
    d: bigint
