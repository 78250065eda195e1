source: {brokers: "${KAFKA_BROKERS}", topics: orders, value: string}
sink: {dialect: postgres, url: "jdbc:postgresql://ann:hunter2@db/shop"}
