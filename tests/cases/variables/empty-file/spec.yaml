# A secret that was never put there is no salt.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value:
    format: json
    fields: {email: string}
transforms:
  - sql: SELECT sha256('${file:salt}' || email) AS email FROM t
sink: {dialect: postgres, url: "${DATABASE_URL}", table: t, create: true}
