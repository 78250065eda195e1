source: {brokers: "${KAFKA_BROKERS}", topics: orders, value: string}
sink: {dialect: postgres, url: "${DATABASE_URL}", password:hunter2}
