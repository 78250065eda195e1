# Imported from Confluent's JDBC sink. Stop the connector before this runs.
# Assumed: the script sent the config as it is written there.
# Set KAFKA_BROKERS: the worker's bootstrap.servers.
# Set SCRIPT_1: the script's $1.
# Set DB_HOST: the script's $DB_HOST.
# Set DATABASE_PASSWORD: the value of connection.password.
# Set SCRIPT_LINE_4_1: what the script works out on line 4.
name: orders-sink
source:
  brokers: ${KAFKA_BROKERS}
  topics:
    - ${SCRIPT_1}
  # The connector's own group, so kspec goes on from its offsets.
  group: connect-orders-sink
  value: connect_json
transforms:
  - flatten
# Differs: a null stays NULL, where Connect wrote the schema's default.
sink:
  dialect: postgres
  url: postgresql://${DB_HOST}/shop
  password: ${DATABASE_PASSWORD}
  # Assumed: ${topic} has no dot. Connect read schema.table there, and kspec reads one name.
  table: orders_${SCRIPT_LINE_4_1}_${topic}
  mode: upsert
  keys: [id]
  tombstones: error
