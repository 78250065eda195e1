# A field that is not set is not there.
source:
  brokers: ${KAFKA_BROKERS}
  topics: [t]
  value: {format: protobuf, schema: order.proto}
transforms:
  - sql: >
      SELECT id, lines.sku AS item, notes[7] AS note, has(coupon) AS discounted,
      has(card) AS by_card, has(voucher) AS by_voucher, upper(card.brand) AS brand
      WHERE length(lines) > 0 WITHSTRUCTURE
sink:
  dialect: postgres
  url: ${DATABASE_URL}
