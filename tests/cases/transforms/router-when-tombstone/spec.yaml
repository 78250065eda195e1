# A tombstone cannot tell where a `when` on the value sent its row, so it goes both ways.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: string
  value: {format: avro, schema: value.avsc}
transforms:
  - regex_router: {regex: ".+", replacement: other}
    when: a = 'x' AND $key <> '2'
sink: {dialect: postgres, url: "${DATABASE_URL}", mode: upsert, keys: [id], tombstones: delete}
