apiVersion: v1
kind: Secret
stringData: {password: s3cret, broken: {{ .Values.x }}}
---
apiVersion: kafka.strimzi.io/v1beta2
kind: KafkaConnect
metadata: {name: connect}
spec:
  bootstrapServers: kafka-bootstrap:9093
  tls:
    trustedCertificates: [{secretName: ca, certificate: ca.crt}]
  authentication:
    type: scram-sha-512
    username: connect
    passwordSecret: {secretName: connect, password: password}
  config:
    group.id: connect
    key.converter: org.apache.kafka.connect.storage.StringConverter
---
apiVersion: kafka.strimzi.io/v1beta2
kind: KafkaConnector
metadata:
  name: shop
  labels: {strimzi.io/cluster: connect}
spec:
  class: io.debezium.connector.postgresql.PostgresConnector
  config: {database.password: s3cret}
--- # the sink
apiVersion: kafka.strimzi.io/v1beta2
kind: KafkaConnector
metadata:
  name: orders
  labels: {strimzi.io/cluster: connect}
spec:
  class: io.confluent.connect.jdbc.JdbcSinkConnector
  tasksMax: 3
  config:
    topics: [orders, refunds]
    connection.url: jdbc:postgresql://db/shop
    connection.user: ${secrets:kafka/db:user}
    connection.password: s3cret
    auto.create: true
...
Notes on this file
