# The functions that PostgreSQL lacks, or spells otherwise.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value:
    format: json
    fields:
      at: int64
      name: string
      ratio: float32
transforms:
  - sql: SELECT *, from_epoch_millis(at) AS at
  - sql: >
      SELECT at, epoch_seconds(at) AS s, epoch_nanos(at) AS ns, year(at) AS y, second(at) AS sec,
      at + INTERVAL '1' DAY AS tomorrow, now() > at AS past, round(ratio, 2) AS rounded,
      round(1250, -2) AS hundreds, ends_with(name, 'ë') AS ends, to_base64(name) AS b64,
      CAST(from_base64('Wm/Dqw==') AS string) AS back, to_hex(from_hex('CAFE')) AS hex,
      sha256('') AS hash, log10(1000) AS digits, ifnull(NULL, ratio) AS ratio
sink:
  dialect: postgres
  url: ${DATABASE_URL}
