source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value:
    format: json
    fields: {a: int32, b: int32, c: int32, d: int32, e: int32, real: float64, text: string, at: timestamp}
sink:
  dialect: oracle
  url: ${ODBC_URL}
  mode: insert_ignore
  payload: true
  columns: {a: "number(39)", b: varchar2, c: xmltype, text: clob, at: number}
  indexing:
    distribute: [real, text]
    cluster: [d, e, real, at, event]
    zonemap: [text]
