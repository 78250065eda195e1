# The hash is that of "pepperann@example.com".
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value:
    format: json
    fields: {id: int32, email: string, region: string}
transforms:
  - keep_if: region = '${REGION}'
  - sql: SELECT id, sha256('${SALT}' || email) AS email FROM t
sink: {dialect: postgres, url: "${DATABASE_URL}", table: t, create: true}
