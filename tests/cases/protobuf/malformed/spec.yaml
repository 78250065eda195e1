# A good record; then a tag of 0, wire type 7, the wrong wire type, an int32 of 2^32, a length past
# the end, a packed list and a piece of a message cut short, both ends of a group alone, no required
# field, and no valid message indexes.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: protobuf, schema: value.proto}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
errors: {action: skip}
