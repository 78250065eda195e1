source: {brokers: "${KAFKA_BROKERS}", topics: orders, value: string}
transforms:
  - keep_if: 'web' = channel
sink: {dialect: postgres, url: "${DATABASE_URL}"}
