source:
  brokers: ${KAFKA_BROKERS}
  topics: [people]
  value:
    format: json
    fields: {id: int64, email: string, card: string, born: date, home.street: string, home.city: string}
transforms:
  - sql: SELECT *, hmac_sha256('${EMAIL_KEY}', email) AS email, right(card, 4) AS card
  - mask_field: born
  - replace_field: {exclude: home.street}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
errors: {action: dead_letter, table: kspec_rejected, keep: coordinates}
