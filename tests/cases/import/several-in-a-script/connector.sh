curl localhost:8083/connectors -d'{"name": "orders", "config": {
  "connector.class": "JdbcSink", "topics": "orders",
  "connection.url": "jdbc:postgresql://db/shop", "connection.password": "s3cret"}}'
BODY=$'{"connector.class": "JdbcSink", "topics": "refunds", "errors.log.x": "it\'s",
  "connection.url": "jdbc:postgresql://db/shop", "connection.password": "s3cret"}'
curl -X PUT localhost:8083/connectors/refunds/config --data="$BODY"
