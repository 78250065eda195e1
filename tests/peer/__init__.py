"""kspec against Kafka Connect with Debezium's JDBC sink: `make bench-peer`."""
