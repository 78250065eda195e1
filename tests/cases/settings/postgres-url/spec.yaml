source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  value: {format: json, fields: {id: int64}}
sink: {dialect: postgres, url: "postgresql://db/shop?ssl_mode=require"}
