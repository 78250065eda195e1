# A string of length -1, 2^31 and 2^63-1 (offsets 0-2); an array with 2^62 and -2^63 items, and with
# a block size of -1 and 2^62 (3-6); a map with 2^62 entries and with a key of length -1 (7-8); 2^62
# nulls, which take no bytes (9); an int of 2^31 (10); a varint of eleven bytes (11).
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  create: true
errors: {action: skip}
