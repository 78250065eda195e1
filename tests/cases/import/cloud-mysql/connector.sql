CREATE SINK CONNECTOR `orders` WITH (
  'connector.class' = 'MySqlSink', 'topics' = 'orders', 'input.data.format' = 'PROTOBUF',
  'connection.host' = 'db', 'db.name' = 'shop', 'ssl.mode' = 'verify-ca', 'errors.tolerance' = 'none'
);
