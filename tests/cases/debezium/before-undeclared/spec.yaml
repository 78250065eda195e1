# Every delete would be a bad record.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: json, fields: {after.id: int32}}
transforms: [debezium]
sink: {dialect: postgres, url: "${DATABASE_URL}", mode: upsert, keys: [id]}
