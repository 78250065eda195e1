source:
  brokers: ${KAFKA_BROKERS}
  topics: [shop.eu.orders, audit.shop.eu.orders]
  value: string
transforms:
  - regex_router: {regex: 'shop\.(\w+)\.(?<table>.*)', replacement: '${table}_$10\$'}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
