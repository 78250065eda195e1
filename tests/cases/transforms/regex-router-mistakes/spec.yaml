source:
  brokers: ${KAFKA_BROKERS}
  topics: orders
  value: string
transforms:
  - regex_router: {regex: "*-orders", replacement: orders}
  - regex_router: {regex: "(.*)-eu", replacement: $2}
  - regex_router: {regex: "(.*)-eu", replacement: "${topic}"}
  - regex_router: {regex: "[a-z&&[^x]]+", replacement: a}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
