# A record without the header would keep its card.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: json, fields: {id: int64, card: string}}
transforms:
  - mask_field: card
    when: $headers.region <> 'us'
  - sql: SELECT md5(CAST(id AS string)) AS id, card
    when: id > 0
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
