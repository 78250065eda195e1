# A NUL, invalid UTF-8 and half a surrogate pair, bound for text and then for jsonb. Where they are
# not stored, only invalid UTF-8 is refused: that is not JSON.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: json, fields: {id: int32, text: string, any: json}}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
errors: {action: skip}
