# keep_if drops a record whose condition is NULL, and drop_if keeps it. Tombstones pass a filter on a field.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: int32
  value:
    format: json
    fields:
      id: int32
      cost: float64
      kind: string
transforms:
  - keep_if: cost > 0
  - drop_if: matches(kind, 'test-\d+')
  - drop_if: $value IS NULL AND $key = 99
  - sql: INSERT INTO sales SELECT id, cost FROM t WHERE id < 50
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  mode: upsert
  keys: [id]
  tombstones: delete
