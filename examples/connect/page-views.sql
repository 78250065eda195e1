-- The stream stays in ksqlDB; only the connector is imported.
CREATE STREAM VIEWS_BY_MEMBERS WITH (VALUE_FORMAT = 'AVRO') AS
  SELECT * FROM PAGE_VIEWS WHERE MEMBER_ID IS NOT NULL;

CREATE SINK CONNECTOR views_to_postgres WITH (
  'connector.class'       = 'io.confluent.connect.jdbc.JdbcSinkConnector',
  'connection.url'        = 'jdbc:postgresql://db.example.com:5432/analytics',
  'connection.user'       = 'sink',
  'connection.password'   = '${env:ANALYTICS_PASSWORD}',
  'topics'                = 'VIEWS_BY_MEMBERS',
  'pk.mode'               = 'kafka',
  'quote.sql.identifiers' = 'never',
  'auto.create'           = true
);
