# A NUL, Latin-1, a lone surrogate, an overlong NUL and a cut character: in a text column
# (offsets 1-5), in jsonb (6-10), and the first two as keys in jsonb (11-12).
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
errors: {action: skip}
