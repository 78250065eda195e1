CREATE SINK CONNECTOR orders WITH (
  'topics' = 'orders'
  'tasks.max' = '1'
);
