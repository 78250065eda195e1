# Every SQL sink leaves the older record out.
source:
  brokers: ${KAFKA_BROKERS}
  topics: t
  key: int64
  value: {format: json, fields: {id: int64, name: string}}
sink: {dialect: oracle, url: "${ODBC}", mode: upsert, keys: id, keys_from: key}
