/* Don't mind this: CREATE SINK CONNECTOR other */
create sink connector if not exists `Orders-1` with (
  "connector.class" = 'io.confluent.connect.jdbc.JdbcSinkConnector', -- a comment
  topics = 'orders',
  'tasks.max' = 2,
  'table.name.format' = 'ann''s -- orders',
  'connection.url' = 'jdbc:postgresql://db/shop'
);
