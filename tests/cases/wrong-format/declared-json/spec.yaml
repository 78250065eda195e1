# Framed Avro, framed JSON, a Connect envelope, text, nothing at all, a cut record, two records, and
# nesting without end.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: json, fields: {id: int32}}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
errors: {action: skip}
