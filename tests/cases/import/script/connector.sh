#!/bin/bash
set -eu  # Don't go on after an error.
CONNECT=http://localhost:8083
export TABLE="orders_$(date +%Y)"
PASSWORD='s3cret'
KEY=id

until curl -s "$CONNECT/" > /dev/null; do sleep $((1 << 1)); done

# curl -d '{"connector.class": "JdbcSink", "topics": "old"}'
reply=$(cat <<-EOF | curl -u admin:s3cret -X PUT --data-binary @- \
    "$CONNECT/connectors/orders-sink/config"
	{
	  "connector.class": "io.confluent.connect.jdbc.JdbcSinkConnector",
	  "topics": "$1",
	  "connection.url": "jdbc:postgresql://${DB_HOST:-db}/shop",
	  "connection.password": "$PASSWORD",
	  "table.name.format": "${TABLE}_\${topic}",
	  "insert.mode": "upsert", "pk.mode": "record_value", "pk.fields": "$KEY",
	  "value.converter": "org.apache.kafka.connect.json.JsonConverter",
	  "transforms": "flat",
	  "transforms.flat.type": "org.apache.kafka.connect.transforms.Flatten\$Value"
	}
	EOF
)
case $reply in *error*) exit 1 ;; esac
