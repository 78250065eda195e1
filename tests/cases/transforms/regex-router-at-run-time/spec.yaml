source:
  brokers: ${KAFKA_BROKERS}
  topics: ["${FIRST}", "${SECOND}"]
  value: string
transforms:
  - regex_router: {regex: 'shop\.(\w+)\.(?<table>.*)', replacement: '${table}_$10\$'}
sink: {dialect: postgres, url: "${DATABASE_URL}", create: true}
