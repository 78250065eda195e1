# Imported from Confluent's JDBC sink. Stop the connector before this runs.
# Set KAFKA_BROKERS: the worker's bootstrap.servers.
# Set STAGE: as in Connect's environment.
# Set DB_HOST: as in Connect's environment.
# Set SECRET_PASSWORD: what ${vault:db/shop:password} was.
# Set SECRET_USER: what ${file:/etc/db.properties:user} was.
# Set SECRET_TABLE_NAME: what ${file:/etc/db.properties:table.name} was.
# Set REGISTRY: as in Connect's environment.
# Set SECRET_PASSWORD_2: what ${vault:kafka:password} was.
# Set KAFKA_SECURITY_PROTOCOL: the worker's consumer.security.protocol, or else PLAINTEXT.
name: orders
source:
  brokers: ${KAFKA_BROKERS}
  topics:
    - ${STAGE}-orders
  # The connector's own group, so kspec goes on from its offsets.
  group: connect-orders
  registry:
    url: ${REGISTRY}
    token: ${file:/run/secrets/token}
  value: avro
  properties:
    ssl.key.password: ${SECRET_PASSWORD_2}
    security.protocol: ${KAFKA_SECURITY_PROTOCOL}
# Differs: a null stays NULL, where Connect wrote the schema's default.
sink:
  dialect: postgres
  url: postgresql://${DB_HOST}:5432/shop
  user: ${SECRET_USER}
  password: ${SECRET_PASSWORD}
  table: ${SECRET_TABLE_NAME}
  mode: insert
  tombstones: error
