source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  value: int64
transforms:
  - timestamp_converter: {target_type: string, format: yyyy-MM-ddTHH}
  - timestamp_converter: {target_type: string, format: "yyyy 'at HH"}
  - timestamp_converter: {target_type: string, format: "%Y-%m-%d"}
  - timestamp_router: {timestamp_format: YYYYMMdd, topic_format: "${STAGE}-${timestamp}"}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
