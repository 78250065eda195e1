# Plain JSON, framed Avro, a third member, a cut envelope; a good one, and then one like it with a
# third member.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: connect_json, schema: value.json}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
errors: {action: skip}
