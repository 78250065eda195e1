source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: json, fields: {id: string, note: string, raw: bytes}}
sink:
  {dialect: oracle, url: "${ODBC_URL}", mode: upsert, keys: [id], tombstones: skip, empty_as_null: true}
errors: skip
