connector.class=io.confluent.connect.jdbc.JdbcSinkConnector
