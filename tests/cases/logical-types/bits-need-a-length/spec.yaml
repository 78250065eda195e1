# CREATE TABLE AS can make such a column: bit, with no length.
source: {brokers: "${KAFKA_BROKERS}", topics: t, value: {format: avro, schema: value.avsc}}
sink: {dialect: postgres, url: "${DATABASE_URL}", columns: {flags: '"bit"'}}
