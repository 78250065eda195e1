# Every SQL sink compares the key.
source:
  brokers: ${KAFKA_BROKERS}
  topics: t
  key: int64
  value: {format: json, fields: {order_id: int64, customer: int64}}
sink: {dialect: oracle, url: "${ODBC}", mode: upsert, keys: order_id, tombstones: delete}
errors: skip
