# None of this hides anything, so errors.keep is not needed and messages quote values.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  key: string
  value:
    format: json
    fields: {id: int64, sku: string, email: string, at: date, note: string, ship.zip: string}
transforms:
  - keep_if: left(note, 1) <> '#'
  - sql: SELECT id, sku, left(sku, 2) AS family, email AS address, md5(email) AS hash, ship,
      left(ship.zip, 1) AS zone, year(at) AS year, left($key, 1) AS shard
  - value_to_key: id
  - replace_field: {exclude: id}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, mode: upsert, keys_from: key, tombstones: skip}
errors: {action: dead_letter, table: kspec_dead}
