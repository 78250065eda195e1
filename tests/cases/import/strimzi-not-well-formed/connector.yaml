kind: KafkaConnector
spec:
  config:
    connection.password: *s3cret
