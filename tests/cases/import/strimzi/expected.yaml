# Imported from Confluent's JDBC sink. Stop the connector before this runs.
# Assumed: what follows the config's end, from line 44, is not meant.
# Set KAFKA_BROKERS: the connector used "kafka-bootstrap:9093".
# Set DATABASE_URL: the connector used "postgresql://db/shop".
# Set SECRET_USER: what ${secrets:kafka/db:user} was.
# Set DATABASE_PASSWORD: the value of connection.password.
# Set KAFKA_USER: the username in the KafkaConnect's authentication.
# Set KAFKA_PASSWORD: the password in the KafkaConnect's authentication.
# Set KAFKA_CA_FILE: a PEM file made from ssl.truststore.location.
name: orders
source:
  brokers: ${KAFKA_BROKERS}
  topics: [orders, refunds]
  # The connector's own group, so kspec goes on from its offsets.
  group: connect-orders
  key: string
  value: connect_json
  properties:
    security.protocol: SASL_SSL
    sasl.mechanism: SCRAM-SHA-512
    sasl.username: ${KAFKA_USER}
    sasl.password: ${KAFKA_PASSWORD}
    ssl.ca.location: ${KAFKA_CA_FILE}
# Differs: a null stays NULL, where Connect wrote the schema's default.
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  user: ${SECRET_USER}
  password: ${DATABASE_PASSWORD}
  table: ${topic}
  mode: insert
  tombstones: error
  create: true
runtime:
  workers: 3
