# Imported from the event-store sink. Stop the connector before this runs.
# Set KAFKA_BROKERS: the connector used "kafka-1.example.com:9093,kafka-2.example.com:9093".
# Set DATABASE_URL: the connector used "postgresql://db.example.com:5432/events".
# Set EVENTS_PASSWORD: as in Connect's environment.
# Set KAFKA_USER: the username in sasl.jaas.config.
# Set KAFKA_PASSWORD: the password in sasl.jaas.config.
name: payment-events
source:
  brokers: ${KAFKA_BROKERS}
  topics: [payments]
  # The connector's own group, so kspec goes on from its offsets.
  group: connect-payment-events
  key: int64
  value: json
  properties:
    security.protocol: SASL_SSL
    sasl.mechanism: SCRAM-SHA-512
    sasl.username: ${KAFKA_USER}
    sasl.password: ${KAFKA_PASSWORD}
# Differs: the first route that fits wins, a missing parent gives NULL, and an array's first item
#   takes [0].
routes:
  - name: Captured
    when: has(capture.amount)
    extract: {payment_id: capture.payment, payer: capture.payer.id}
  - name: Refunded
    when: CAST(kind AS string) = 'refund'
    extract: {payment_id: payment, payer: to}
transforms:
  # Differs: a value that does not fit is a bad record; Connect wrapped or cut it.
  - cast: {payment_id: int64}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  user: ${DATABASE_USER:-sink}
  password: ${EVENTS_PASSWORD}
  table: ${topic}
  identifiers: lower
  mode: insert
  tombstones: delete
  delete_keys: [payment_id]
  payload: event
  # Differs: connect_timestamp_type is not filled, so it has to allow NULL.
  coordinates: true
  create: true
