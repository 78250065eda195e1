# The first row is RFC 4231's second test, and the second its first.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value:
    format: json
    fields: {text: string}
transforms:
  - sql: >-
      SELECT hmac_sha256('${KEY}', text) AS by_text, hmac_sha256(from_hex('${HEX_KEY}'), text) AS by_bytes FROM t
sink: {dialect: postgres, url: "${DATABASE_URL}", table: t, create: true}
