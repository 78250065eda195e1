source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value:
    format: json
    fields: {a: int32, b: int32, c: int32, d: int32, amount: "decimal(9,2)", text: string, list: array<int32>}
sink:
  dialect: netezza
  url: ${ODBC_URL}
  mode: update
  keys: [a, b, c, d]
  tombstones: skip
  payload: true
  indexing:
    distribute: [a, b, c, d, text]
    cluster: [amount, event]
    zonemap: [text]
