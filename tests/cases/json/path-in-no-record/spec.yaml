# `rare` has been seen, and no record has had a `seller` object to look into.
source:
  brokers: ${KAFKA_BROKERS}
  topics: t
  value: {format: json, fields: {id: int64, note: string}}
transforms:
  - drop_if: colour = 'red' OR rare = 'x' OR buyer.town = 'x' OR seller.town = 'x'
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
