source: {brokers: "${KAFKA_BROKERS}", topics: orders, value: arvo}
sink: {dialect: postgresql, url: "${DATABASE_URL}"}
