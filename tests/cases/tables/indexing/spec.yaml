# A bigint is clustered by BRIN's bloom filter, since the bloom extension does not take it.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: avro, schema: value.avsc}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  identifiers: snake_case
  mode: upsert
  keys: [id]
  tombstones: skip
  indexing: {distribute: [id], partitions: 2, cluster: [userName, id], zonemap: [at]}
