# Undeclared members are carried, but not a hidden field under another spelling.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value:
    format: json
    fields: {id: int64, ssn: string, email: string, home.tax_id: string, cards: "array<struct<pin string>>"}
transforms:
  - sql: SELECT *, md5(email) AS email
  - mask_field: [home.tax_id, cards.pin]
  - replace_field: {exclude: ssn}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true, payload: true}
