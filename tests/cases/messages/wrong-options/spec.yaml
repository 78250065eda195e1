source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: {format: csv, framing: none, delimiter: ab, unquote: a}
  value: {format: avro, framing: none, window: time, delimiter: x}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
