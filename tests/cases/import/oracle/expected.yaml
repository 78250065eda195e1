# Imported from Confluent's JDBC sink. Stop the connector before this runs.
# Set KAFKA_BROKERS: the worker's bootstrap.servers.
# Set DATABASE_URL: the connector used
#   "Driver=Oracle;DBQ=(DESCRIPTION=(ADDRESS=(PROTOCOL=TCP)(HOST=ora)(PORT=1521))(CONNECT_DATA=(SID=ORCL)))".
# Set DATABASE_PASSWORD: the password in connection.url.
name: orders
source:
  brokers: ${KAFKA_BROKERS}
  topics: [orders]
  # The connector's own group, so kspec goes on from its offsets.
  group: connect-orders
  value: connect_json
# Differs: a null stays NULL, where Connect wrote the schema's default.
sink:
  dialect: oracle
  # Assumed: odbcinst.ini calls the driver Oracle.
  url: ${DATABASE_URL}
  user: ${DATABASE_USER:-scott}
  password: ${DATABASE_PASSWORD}
  empty_as_null: true
  table: ${topic}
  identifiers: upper
  mode: insert
  tombstones: error
