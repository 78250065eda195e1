source: {brokers: "${KAFKA_BROKERS}", topics: orders, value: arvo}
sink: {dialect: postgresql, url: "jdbc:postgresql://ann:hunter2@db/shop"}
