# The condition says what NULL means.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: json, fields: {id: int64, card: string, pin: string}}
transforms:
  - mask_field: card
    when: ($headers.region <> 'us') IS NOT FALSE
  - mask_field: pin
    when: ($headers.region <> 'us') IS TRUE
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
