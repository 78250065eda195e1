curl -X POST localhost:8083/connectors -d @sinks/orders.json
