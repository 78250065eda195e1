# The topic is shop.orders throughout, so none of these does what it is there for.
source:
  brokers: ${KAFKA_BROKERS}
  topics: shop.orders
  value: {format: json, fields: {id: int64, email: string}}
transforms:
  - regex_router: {regex: 'shop\.', replacement: eu_}
  - mask_field: email
    when: $topic = 'orders'
  - keep_if: $topic = 'orders' AND id > 0
sink: {dialect: postgres, url: "${DATABASE_URL}"}
