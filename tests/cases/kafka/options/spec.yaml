source:
  brokers: ${KAFKA_BROKERS}
  topics: [in]
  value: json
sink:
  dialect: kafka
  topic: not a topic
  brokers: ${OTHER_BROKERS}
  key: avro
  value: json
  record: shop.Order
  mode: upsert
  properties: {transactional.id: mine}
