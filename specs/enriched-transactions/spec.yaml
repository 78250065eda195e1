# Card transactions that ksqlDB has joined with their customers, one row for each.
name: enriched-transactions
source:
  brokers: ${KAFKA_BROKERS}
  registry: ${SCHEMA_REGISTRY_URL}
  topics: [TXNS_ENRICHED]
  key: string
  value: avro
transforms:
  - flatten
  - timestamp_converter: {field: TXN_TS, target_type: timestamp}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  table: ${topic}-01
  create: true
